//! Float routines, four lanes at a time.

use crate::engine::Norm;
use bytemuck::cast;
use wide::{f32x4, i32x4};

/// Adding this leaves the nearest integer in a float's lowest bits, which is faster than a conversion.
pub const ROUNDER: f32 = 12_582_912.0;

#[inline(always)]
pub fn load(values: &[f32], at: usize) -> f32x4 {
    let lanes: [f32; 4] = values[at..at + 4].try_into().expect("four lanes");
    lanes.into()
}

#[inline(always)]
pub fn store(values: &mut [f32], at: usize, vector: f32x4) {
    values[at..at + 4].copy_from_slice(&vector.to_array());
}

/// The whole vectors of a slice.
pub fn vectors(values: &[f32]) -> impl Iterator<Item = f32x4> {
    values.as_chunks::<4>().0.iter().map(|&lanes| lanes.into())
}

#[inline(always)]
fn update(values: &mut [f32], mut change: impl FnMut(f32x4) -> f32x4) {
    for lanes in values.as_chunks_mut::<4>().0 {
        *lanes = change((*lanes).into()).to_array();
    }
}

/// `a * b + c`, fused where the CPU can.
#[inline(always)]
pub fn multiply_add(a: f32x4, b: f32x4, c: f32x4) -> f32x4 {
    #[cfg(target_feature = "relaxed-simd")]
    return cast(std::arch::wasm32::f32x4_relaxed_madd(cast(a), cast(b), cast(c)));
    #[cfg(not(target_feature = "relaxed-simd"))]
    return a * b + c;
}

/// `coefficients` start with the constant.
#[inline(always)]
fn polynomial<const N: usize>(x: f32x4, coefficients: [f32; N]) -> f32x4 {
    let highest = f32x4::splat(coefficients[N - 1]);
    coefficients[..N - 1].iter().rfold(highest, |sum, &next| multiply_add(sum, x, f32x4::splat(next)))
}

pub fn add(sums: &mut [f32], terms: &[f32]) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum += term;
    }
}

/// The largest size among a slice's whole vectors.
#[inline(always)]
pub fn largest(values: &[f32]) -> f32 {
    highest_lane(vectors(values).fold(f32x4::ZERO, |most, x| most.fast_max(x.abs())))
}

#[inline(always)]
pub fn highest_lane(vector: f32x4) -> f32 {
    let [a, b, c, d] = vector.to_array();
    let pairs = vector.fast_max([c, d, a, b].into());
    let [a, b, c, d] = pairs.to_array();
    pairs.fast_max([b, a, d, c].into()).to_array()[0]
}

pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    vectors(a).zip(vectors(b)).fold(f32x4::ZERO, |sum, (a, b)| multiply_add(a, b, sum)).reduce_add()
}

/// Layer normalization.
pub fn normalize(row: &mut [f32], weights: &Norm) {
    let count = row.len() as f32;
    let mean = f32x4::splat(vectors(row).fold(f32x4::ZERO, |sum, x| sum + x).reduce_add() / count);
    update(row, |x| x - mean);
    let inverse = (dot(row, row) / count + weights.epsilon).sqrt().recip();
    for ((value, scale), shift) in row.iter_mut().zip(&weights.scale).zip(&weights.shift) {
        *value = *value * inverse * scale + shift;
    }
}

/// Within 0.0003 of x·Φ(x). The polynomial is a minimax fit of Φ on -4..4 that reaches 0 and 1 at the ends.
#[inline(never)]
pub fn gelu(values: &mut [f32]) {
    const ODD_TERMS: [f32; 7] =
        [0.398_017_8, -0.064_711_84, 0.008_822_133, -8.223_931e-4, 4.867_727_7e-5, -1.629_394_4e-6, 2.329_694_3e-8];
    update(values, |x| {
        let x = x.fast_max(f32x4::splat(-4.0));
        let inside = x.fast_min(f32x4::splat(4.0));
        x * multiply_add(inside, polynomial(inside * inside, ODD_TERMS), f32x4::splat(0.5))
    });
}

/// 2 to the power of `x <= 0`, to about five digits.
#[inline(always)]
fn exp2(x: f32x4) -> f32x4 {
    const FRACTION: [f32; 5] = [0.999_999_17, 0.693_121_9, 0.240_249_84, 0.055_917_46, 0.009_560_56];
    // The floor keeps later products clear of subnormal numbers, which are slow.
    let x = x.fast_max(f32x4::splat(-60.0));
    let rounded = x + f32x4::splat(ROUNDER);
    let fraction = polynomial(x - (rounded - f32x4::splat(ROUNDER)), FRACTION);
    cast(cast::<_, i32x4>(fraction) + (cast::<_, i32x4>(rounded) << 23))
}

/// The softmax of `scale * row[..length]`. The row is whole vectors, and the rest of it becomes next to nothing.
pub fn softmax(row: &mut [f32], length: usize, scale: f32) {
    row[length..].fill(f32::MIN);
    let highest = f32x4::splat(highest_lane(vectors(row).fold(f32x4::splat(f32::MIN), f32x4::fast_max)));
    let scale = f32x4::splat(scale * std::f32::consts::LOG2_E);
    let mut total = f32x4::ZERO;
    update(row, |x| {
        let power = exp2((x - highest) * scale);
        total += power;
        power
    });
    let inverse = f32x4::splat(total.reduce_add().recip());
    update(row, |x| x * inverse);
}
