//! Training, and the model file.
