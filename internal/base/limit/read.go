package limit

import "io"

// ReadAll returns the content of a stream, unless that is past a limit.
func ReadAll(r io.Reader, limit *Limit[Bytes]) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(limit.Max())+1))
	if Bytes(len(data)) > limit.Max() {
		return nil, limit.Exceeded()
	}
	return data, err
}
