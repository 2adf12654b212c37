package resource

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"slices"
	"strings"
	"time"

	"ketch/engine"
	"ketch/forms"
	"ketch/internal/fault"
	"ketch/internal/store"
	"ketch/resource/org"
)

// LargestDocument is the limit on a file that is attached in a form.
const LargestDocument = 25 << 20

const longestDocumentName = 1000

// What one person may upload within 24 hours.
const (
	dailyDocuments     = 10_000
	dailyDocumentBytes = 2 << 30
)

// Document is a file that a YDocumentType value names by its id.
type Document struct {
	ID         int64
	Name       string
	UploadedBy org.ID
	UploadedAt store.Time
	Content    []byte
}

// StoreDocument keeps a file and returns its id, for the actor to put in a form.
func (s *Service) StoreDocument(ctx context.Context, by org.Actor, name string, content []byte) (int64, error) {
	if len(content) > LargestDocument {
		return 0, fault.Limit("%s is larger than the limit of %d MB", name, LargestDocument>>20)
	}
	if len(name) > longestDocumentName {
		return 0, fault.Limit("a file's name may have up to %d bytes", longestDocumentName)
	}
	var random [8]byte
	_, _ = rand.Read(random[:]) // it never fails
	id := int64(binary.BigEndian.Uint64(random[:]) >> 1)
	if err := s.checkDocumentQuota(ctx, by, name, len(content)); err != nil {
		return 0, err
	}
	return id, s.db.Exec(ctx, "INSERT INTO documents (id, name, uploaded_by, uploaded_at, size, content) VALUES (?, ?, ?, ?, ?, ?)",
		id, name, by.ID, store.At(s.clock.Now()), len(content), append([]byte{}, content...))
}

// checkDocumentQuota takes no lock, so uploads that are under way together can each take the last of the room.
func (s *Service) checkDocumentQuota(ctx context.Context, by org.Actor, name string, size int) error {
	var used struct{ Files, Bytes int64 }
	err := s.db.Read(ctx).Raw("SELECT count(*) AS files, coalesce(sum(size), 0) AS bytes FROM documents WHERE uploaded_by = ? AND uploaded_at > ?",
		by.ID, store.At(s.clock.Now().Add(-24*time.Hour))).Scan(&used).Error
	if err == nil && (used.Files >= dailyDocuments || used.Bytes+int64(size) > dailyDocumentBytes) {
		err = fault.Limit("%s was not stored: one person may upload %d files and %d GB in 24 hours", name, dailyDocuments, dailyDocumentBytes>>30)
	}
	return err
}

// Document returns a file to whoever uploaded it, to those who manage cases,
// and to the holder of an item that shows it. The item may be 0.
func (s *Service) Document(ctx context.Context, by org.Actor, item engine.Key, id int64) (*Document, error) {
	var document Document
	if err := s.db.Read(ctx).Limit(1).Find(&document, "id = ?", id).Error; err != nil {
		return nil, err
	}
	if document.ID != 0 && (document.UploadedBy == by.ID || by.Can(org.ManageCases) || s.showsDocument(ctx, by, item, id)) {
		return &document, nil
	}
	return nil, fault.NotFound("there is no document %d that you may see", id)
}

func (s *Service) showsDocument(ctx context.Context, by org.Actor, key engine.Key, id int64) bool {
	view, err := s.Item(ctx, by, key)
	return err == nil && view.Sheet != nil && slices.ContainsFunc(view.Sheet.Files(), func(file forms.File) bool { return file.ID == id })
}

// documentNames lets a form attach a stored document. Knowing its id is the proof of having been shown it.
func (s *Service) documentNames(ctx context.Context) func(int64) (string, bool) {
	return func(id int64) (string, bool) {
		var names []string
		logFailure(ctx, "read a document's name", s.db.Read(ctx).Raw("SELECT name FROM documents WHERE id = ?", id).Scan(&names).Error)
		return strings.Join(names, ""), len(names) > 0
	}
}
