//! The scale of measured values, and the parameters of their conversion to an additive scale.

/// The scale of a matrix's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Scale {
    /// Logarithms, or any other scale on which the variance does not grow with the mean.
    #[cfg_attr(feature = "serde", serde(rename = "log"))]
    Additive,
    /// Read or molecule counts, observed or estimated, which depend on each sample's library size.
    Counts,
    /// Normalised values that are not log-transformed, such as TPM or intensities.
    Linear,
}

impl Scale {
    /// An upper bound on logarithms of measurements. It admits log₂ intensities, which reach
    /// about 38, and qPCR cycle numbers, which reach 45.
    pub const MAX_LOG_VALUE: f64 = 45.0;
}

/// A conversion of measured values to an additive scale.
///
/// ```
/// # use circ_cosinor::{Expression, Scale, Transform};
/// let mut matrix = Expression::new(["Per1"], ["a", "b"], vec![1023.0, 0.0])?;
/// let mut transform = Transform::new(Scale::Linear);
/// transform.zeros_are_missing = true;
/// matrix.apply_transform(transform)?;
/// assert!(matrix.row(0)[0] == 10.0 && matrix.row(0)[1].is_nan());
/// # Ok::<(), circ_cosinor::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Transform {
    /// The scale of the values before the conversion.
    pub scale: Scale,
    /// The positive constant c in log₂(value + c). It applies to [`Scale::Linear`] only.
    pub offset: f64,
    /// Whether a zero stands for a value that was not measured.
    pub zeros_are_missing: bool,
}

impl Transform {
    /// The conversion that changes no value.
    pub const IDENTITY: Self = Self::new(Scale::Additive);

    /// The conversion from `scale` with an offset of 1, in which zeros are measurements.
    pub const fn new(scale: Scale) -> Self {
        Self {
            scale,
            offset: 1.0,
            zeros_are_missing: false,
        }
    }
}
