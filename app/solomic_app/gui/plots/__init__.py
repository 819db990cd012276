"""One plot a file, on a common base that exports them. The plots know no session: data in, signals out."""
