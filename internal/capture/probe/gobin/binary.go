// Package gobin finds where the functions of a Go executable begin and end. It
// reads only the tables that the runtime needs, which stripping leaves in place.
package gobin

import (
	"bytes"
	"debug/buildinfo"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"go/version"
	"io"
	"slices"
	"strings"
)

var (
	le         = binary.LittleEndian
	errDamaged = errors.New("its function table is damaged, or of a Go release that goscope does not know; " +
		"rebuild it, or upgrade goscope")
)

// Binary is a Go executable for Linux on amd64.
type Binary struct {
	GoVersion string
	// Stripped says that there is no ELF symbol table, which other tools need.
	Stripped bool

	segments []segment
	funcs    []function // by address
	names    []byte
	pcTables []byte
	funcData uint64 // the address that inline trees count from; 0 if unknown
}

type segment struct {
	address, fileOffset uint64
	data                []byte
}

// Read loads an executable.
func Read(file io.ReaderAt) (*Binary, error) {
	f, err := elf.NewFile(file)
	if err != nil {
		magic := make([]byte, len(elf.ELFMAG))
		if n, _ := file.ReadAt(magic, 0); string(magic[:n]) == elf.ELFMAG {
			return nil, errors.New("it is cut short or damaged; copy or build it again")
		}
		return nil, errors.New("it is not a Linux executable; give a binary that 'go build' made for Linux")
	}
	info, err := buildinfo.Read(file)
	if err != nil {
		return nil, errors.New("it is not a Go program; if it only starts one, give that one's binary or process")
	}
	if f.Machine != elf.EM_X86_64 {
		return nil, fmt.Errorf("it is built for %s, and only amd64 can be probed",
			strings.ToLower(strings.TrimPrefix(f.Machine.String(), "EM_")))
	}
	b := &Binary{GoVersion: info.GoVersion, Stripped: f.SectionByType(elf.SHT_SYMTAB) == nil}
	if b.olderThan("go1.20") {
		return nil, fmt.Errorf("it is built with %s; rebuild it with Go 1.20 or later", b.release())
	}
	for _, p := range f.Progs {
		if p.Type != elf.PT_LOAD {
			continue
		}
		data, err := io.ReadAll(p.Open())
		if err != nil {
			return nil, err
		}
		b.segments = append(b.segments, segment{p.Vaddr, p.Off, data})
	}
	b.relocate(f)
	return b, b.readFunctions(b.findModule())
}

// release is as in "go1.26", or empty if the version has no known form.
func (b *Binary) release() string {
	name, _, _ := strings.Cut(strings.TrimPrefix(b.GoVersion, "devel "), " ")
	return version.Lang(name)
}

func (b *Binary) olderThan(release string) bool {
	return b.release() != "" && version.Compare(b.release(), release) < 0
}

// at returns the bytes from an address to the end of its segment.
func (b *Binary) at(address uint64) []byte {
	for _, s := range b.segments {
		if address-s.address < uint64(len(s.data)) {
			return s.data[address-s.address:]
		}
	}
	return nil
}

// FileOffset converts an address to what the kernel wants for a uprobe.
func (b *Binary) FileOffset(address uint64) uint64 {
	for _, s := range b.segments {
		if address-s.address < uint64(len(s.data)) {
			return address - s.address + s.fileOffset
		}
	}
	return 0
}

// relocate fills in the pointers that some linkers leave to the loader.
func (b *Binary) relocate(f *elf.File) {
	for _, s := range f.Sections {
		if s.Type != elf.SHT_RELA {
			continue
		}
		for data, _ := s.Data(); len(data) >= 24; data = data[24:] {
			if to := b.at(word(data, 0)); len(to) >= 8 && elf.R_X86_64(le.Uint32(data[8:])) == elf.R_X86_64_RELATIVE {
				copy(to, data[16:24])
			}
		}
	}
}

// findModule returns the runtime's moduledata, which has no section or symbol
// in every kind of binary. It begins with the addresses of the pclntab's
// header and of the names, which that header gives too.
func (b *Binary) findModule() []byte {
	magic := []byte{0xf1, 0xff, 0xff, 0xff, 0, 0, 1, 8}
	for _, s := range slices.Backward(b.segments) {
		for data := from(s.data, -s.address%8); len(data) >= 16; data = data[8:] {
			header := b.at(word(data, 0))
			if bytes.HasPrefix(header, magic) && word(data, 1) == word(data, 0)+word(header, 4) {
				return data
			}
		}
	}
	return nil
}

// word returns the i-th 64-bit word, or 0 beyond the end.
func word(data []byte, i int) uint64 {
	if len(data) < 8*i+8 {
		return 0
	}
	return le.Uint64(data[8*i:])
}

func from(data []byte, offset uint64) []byte { return data[min(offset, uint64(len(data))):] }
