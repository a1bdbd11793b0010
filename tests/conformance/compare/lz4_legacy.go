// The wrong header checksum that LZ4 frames have in message format 0.

package compare

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// The header of a frame with no optional fields: magic number, two bytes of flags, checksum.
const (
	lz4FlagsAt    = 4
	lz4ChecksumAt = 6
)

// withLz4Checksum returns the frame with a checksum over its header from the given position: the
// standard starts at the flags, and format 0 at the magic number.
func withLz4Checksum(frame []byte, from int) []byte {
	fixed := slices.Clone(frame)
	fixed[lz4ChecksumAt] = byte(xxhash32(frame[from:lz4ChecksumAt]) >> 8)
	return fixed
}

// xxhash32 is right for inputs below 16 bytes. The LZ4 library keeps its own internal.
func xxhash32(data []byte) uint32 {
	const p1, p2, p3, p4, p5 = 2654435761, 2246822519, 3266489917, 668265263, 374761393
	hash := p5 + uint32(len(data))
	for ; len(data) >= 4; data = data[4:] {
		hash = bits.RotateLeft32(hash+binary.LittleEndian.Uint32(data)*p3, 17) * p4
	}
	for _, b := range data {
		hash = bits.RotateLeft32(hash+uint32(b)*p5, 11) * p1
	}
	hash = (hash ^ hash>>15) * p2
	hash = (hash ^ hash>>13) * p3
	return hash ^ hash>>16
}
