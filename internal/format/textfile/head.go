package textfile

// Head returns the first n lines of the split's file, wherever the split itself starts.
func (s Split) Head(n int) ([]Line, error) { return s.headAfter(0, n) }

func (s Split) headAfter(skip, n int) ([]Line, error) {
	s.Start, s.End = 0, whole
	r, err := s.Open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	var head []Line
	for len(head) < n {
		lines, err := r.Next()
		if err != nil || len(lines) == 0 {
			return head, err
		}
		skipped := min(skip, len(lines))
		lines, skip = lines[skipped:], skip-skipped
		head = append(head, lines[:min(len(lines), n-len(head))]...)
	}
	return head, nil
}
