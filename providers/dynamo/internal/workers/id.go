package workers

import (
	"encoding/binary"
	"math/bits"
)

// maxID is the largest integer that every JSON reader holds exactly.
const maxID = 1<<53 - 1

// workerID gives the id that the runtime derives from a record's name: Rust's
// default hash of a string, which is SipHash-1-3 with a zero key over the bytes
// and a closing 0xff. The Go libraries have only SipHash-2-4.
func workerID(name string) int64 {
	v0, v1, v2, v3 := uint64(0x736f6d6570736575), uint64(0x646f72616e646f6d), uint64(0x6c7967656e657261), uint64(0x7465646279746573)
	round := func() {
		v0 += v1
		v2 += v3
		v1, v3 = bits.RotateLeft64(v1, 13)^v0, bits.RotateLeft64(v3, 16)^v2
		v0 = bits.RotateLeft64(v0, 32) + v3
		v2 += v1
		v1, v3 = bits.RotateLeft64(v1, 17)^v2, bits.RotateLeft64(v3, 21)^v0
		v2 = bits.RotateLeft64(v2, 32)
	}
	length := len(name) + 1
	message := make([]byte, length/8*8+8)
	message[copy(message, name)] = 0xff
	message[len(message)-1] = byte(length)
	for ; len(message) > 0; message = message[8:] {
		word := binary.LittleEndian.Uint64(message)
		v3 ^= word
		round()
		v0 ^= word
	}
	v2 ^= 0xff
	round()
	round()
	round()
	return int64((v0 ^ v1 ^ v2 ^ v3) & maxID)
}
