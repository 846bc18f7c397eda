//! `Lanes` against scalar arithmetic.

use circ_dist::lanes;
use circ_dist::vector::{self, Generator, Lanes};
use rand::SeedableRng;
use rand_pcg::Pcg64;

/// Compares bitwise, so it also checks that the dispatched instruction set matches the baseline.
fn assert_matches_scalar_arithmetic<const N: usize>() {
    let mut generator = Generator::new(&mut Pcg64::seed_from_u64(1));
    let [a, b] = [(); 2].map(|()| Lanes::<N>::sample_uniform(&mut generator));
    let actual = vector::dispatch(
        #[inline(always)]
        || {
            let mut result = (a * b + a) / b - (-a).map(vector::exp);
            result += a.max(b) * 3.0 - 0.1;
            result -= b / 7.0 + 0.3;
            result *= a;
            result /= 1.1;
            result
        },
    );
    for lane in 0..N {
        let (a, b) = std::hint::black_box((a[lane], b[lane]));
        assert!(a > 0.0 && a < 1.0);
        let expected =
            ((a * b + a) / b - vector::exp(-a) + (a.max(b) * 3.0 - 0.1) - (b / 7.0 + 0.3)) * a
                / 1.1;
        assert_eq!(actual[lane], expected, "lane {lane} of {N}");
    }
}

#[test]
fn operators_match_scalar_arithmetic_at_any_width() {
    assert_matches_scalar_arithmetic::<3>();
    assert_matches_scalar_arithmetic::<8>();
    assert_matches_scalar_arithmetic::<64>();
}

#[test]
fn constructors_and_iterators_visit_lanes_in_order() {
    let mut indices = Lanes::from_fn(|lane| lane as f64);
    assert_eq!(indices, lanes!(3, |lane| lane as f64));
    for value in &mut indices {
        *value += 1.0;
    }
    assert_eq!(Vec::from_iter(&indices), [&1.0, &2.0, &3.0]);
}

#[test]
fn conditional_assignment_requires_a_positive_margin() {
    let mut values = Lanes::ZERO;
    values.assign_where_positive(&Lanes([1e-300, 0.0, -1.0, f64::NAN]), &Lanes::splat(7.0));
    assert_eq!(values.0, [7.0, 0.0, 0.0, 0.0]);
}

#[test]
fn max_replaces_nan_by_its_argument() {
    assert_eq!(Lanes([f64::NAN, 2.0]).max(Lanes::splat(1.0)).0, [1.0, 2.0]);
}
