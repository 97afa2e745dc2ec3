package filestore

import (
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/pkg/sftp"
	"golang.org/x/crypto/ssh"
)

// folder is a local or an SFTP directory. Any call may block for ever: see [call].
type folder interface {
	list() ([]fs.FileInfo, error)          // does not follow links
	stat(name string) (fs.FileInfo, error) // follows links
	open(name string) (handle, error)
	remove(name string) error
	close() // fails the calls under way, where it can
}

type handle interface {
	io.ReaderAt
	io.Closer
}

// localFolder is the path of a folder on this machine.
type localFolder string

func (m localFolder) list() ([]fs.FileInfo, error) {
	// The dot makes anything but a folder fail, where opening a pipe would block.
	dir, err := os.Open(string(m) + "/.")
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.Readdir(0)
}

func (m localFolder) path(name string) string               { return filepath.Join(string(m), name) }
func (m localFolder) stat(name string) (fs.FileInfo, error) { return os.Stat(m.path(name)) }
func (m localFolder) open(name string) (handle, error)      { return os.Open(m.path(name)) }
func (m localFolder) remove(name string) error              { return os.Remove(m.path(name)) }
func (m localFolder) close()                                {}

// sftpFolder is a folder on an SFTP server.
type sftpFolder struct {
	conn   ssh.Conn
	client *sftp.Client
	dir    string
}

func (r sftpFolder) path(name string) string               { return path.Join(r.dir, name) }
func (r sftpFolder) list() ([]fs.FileInfo, error)          { return r.client.ReadDir(r.dir) }
func (r sftpFolder) stat(name string) (fs.FileInfo, error) { return r.client.Stat(r.path(name)) }
func (r sftpFolder) open(name string) (handle, error)      { return r.client.Open(r.path(name)) }
func (r sftpFolder) remove(name string) error              { return r.client.Remove(r.path(name)) }
func (r sftpFolder) close()                                { _ = r.conn.Close() }
