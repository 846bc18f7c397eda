//! Incremental and in-place dense linear algebra.
//!
//! Use nalgebra for an ordinary Cholesky or QR factorisation. This module has only what nalgebra
//! lacks: a Cholesky factor that is updated without allocating, and a Gram-Schmidt step that
//! detects linearly dependent columns in their given order.

mod cholesky;
mod gram_schmidt;

pub use cholesky::Cholesky;
pub(crate) use cholesky::InPlaceCholesky;
pub use gram_schmidt::{Projection, orthonormalise_against, project_out, subtract_scaled};
