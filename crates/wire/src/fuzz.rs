//! Seeded fuzzing of every decoder.
