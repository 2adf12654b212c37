-- Owned by resource/account.

-- Who someone is at an OpenID provider. The row outlasts its participant, so that signing in does not undo a removal.
CREATE TABLE identities (
  issuer         {{.Name}} NOT NULL,
  subject        {{.Name}} NOT NULL,
  participant_id {{.Name}} NOT NULL,
  PRIMARY KEY (issuer, subject)
) {{.Clustered}};
CREATE UNIQUE INDEX identities_participant ON identities (participant_id, issuer);

CREATE INDEX participants_email ON participants (lower(email));

-- Owned by resource/mail.

-- Mail that a person has switched off, among the topics that are on by default.
CREATE TABLE muted_mail (
  participant_id {{.Name}} NOT NULL REFERENCES participants ON DELETE CASCADE,
  topic          {{.Name}} NOT NULL,
  PRIMARY KEY (participant_id, topic)
) {{.Clustered}};

-- Read by resource/retention.
CREATE INDEX cases_by_end ON cases (ended_at, id) WHERE ended_at > 0;
