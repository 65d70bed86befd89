//! Rows as points: what the thesis's partition and its Oracle need. All of it sees every site's rows.

mod kmeans;
mod nearest;
mod pca;
mod points;

pub(crate) use kmeans::cluster;
pub(crate) use nearest::Tree;
pub use pca::principal_components;
pub use points::Points;
