"""One thin function per rule: read stores, call the science, write stores."""
