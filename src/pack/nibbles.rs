//! Weights in four bits, for a backbone that would be too large in eight. They become 8-bit weights again as they load.

use crate::engine::QuantizedMatrix;

/// Weights that share a range.
pub const GROUP: usize = 32;
/// Spaced for a bell curve: close together near zero, where most weights are.
const LEVELS: [i32; 16] = [-127, -96, -75, -58, -44, -31, -18, -6, 6, 18, 31, 44, 58, 75, 96, 127];

/// The 8-bit weights that a group's codes stand for, when its highest level is `range`.
fn levels(range: u8) -> [i8; 16] {
    LEVELS.map(|level| ((level * i32::from(range) + 63 * level.signum()) / 127).clamp(-127, 127) as i8)
}

/// A range for each group, and two codes in each byte, the first in its low half.
pub fn encode(matrix: &QuantizedMatrix) -> (Vec<u8>, Vec<u8>) {
    // For each range and weight, the nearest code and its squared error.
    let nearest = |range: u8| -> [(u8, u32); 256] {
        let levels = levels(range);
        std::array::from_fn(|weight| {
            let error = |code: u8| u32::from(levels[usize::from(code)].abs_diff(weight as i8)).pow(2);
            (0..16).map(|code| (code, error(code))).min_by_key(|&(_, error)| error).expect("16 codes")
        })
    };
    let tables: Vec<_> = (0..=u8::MAX).map(nearest).collect();
    let (mut ranges, mut codes) = (Vec::new(), Vec::new());
    for group in matrix.values.chunks_exact(GROUP) {
        let largest = group.iter().map(|weight| weight.unsigned_abs()).max().unwrap_or(0);
        let fit = |range: u8, weight: i8| tables[usize::from(range)][usize::from(weight as u8)];
        // The range that just holds the largest weight is seldom the best one for the rest.
        let tried = largest - largest / 5..=largest + largest / 2;
        let range = tried.min_by_key(|&range| group.iter().map(|&weight| fit(range, weight).1).sum::<u32>());
        let range = range.expect("the largest weight's own range");
        ranges.push(range);
        codes.extend(group.chunks_exact(2).map(|pair| fit(range, pair[0]).0 | fit(range, pair[1]).0 << 4));
    }
    (ranges, codes)
}

pub fn decode(ranges: &[u8], codes: &[u8]) -> Vec<i8> {
    let tables: Vec<[i8; 16]> = (0..=u8::MAX).map(levels).collect();
    let mut values = Vec::with_capacity(2 * codes.len());
    for (&range, codes) in ranges.iter().zip(codes.chunks_exact(GROUP / 2)) {
        let levels = &tables[usize::from(range)];
        values.extend(codes.iter().flat_map(|&byte| [byte & 15, byte >> 4].map(|code| levels[usize::from(code)])));
    }
    values
}
