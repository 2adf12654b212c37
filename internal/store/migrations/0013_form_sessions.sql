-- A custom form's token is a row of sessions, so that it ends with the others.
DROP TABLE form_tokens;
