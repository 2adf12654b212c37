-- Owned by resource. A person's quota is summed from the index alone.
ALTER TABLE documents ADD COLUMN size BIGINT NOT NULL DEFAULT 0; -- in bytes; 0 for a file from before there was a quota
CREATE INDEX documents_by_uploader ON documents (uploaded_by, uploaded_at, size);
