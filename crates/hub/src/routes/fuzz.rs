//! Seeded fuzzing of the public routes' parsers.
