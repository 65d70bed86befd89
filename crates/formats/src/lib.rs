//! Internal to confero.
