//! Amounts in different units that come to the same. The models cannot convert, and take them for a conflict.

use super::{fine_tokens, number};

/// Rounding moves a converted amount by up to this share.
const TOLERANCE: f64 = 0.04;

/// Its names, what it measures, and the factor and the offset that give metres, kilograms or kelvins.
const UNITS: [(&str, char, f64, f64); 12] = [
    ("m meter meters metre metres", 'm', 1.0, 0.0),
    ("km kilometer kilometers kilometre kilometres", 'm', 1000.0, 0.0),
    ("cm centimeters centimetres", 'm', 0.01, 0.0),
    ("feet foot ft", 'm', 0.3048, 0.0),
    ("inch inches", 'm', 0.0254, 0.0),
    ("yard yards yd", 'm', 0.9144, 0.0),
    ("mi mile miles", 'm', 1609.344, 0.0),
    ("kg kilograms kilos", 'g', 1.0, 0.0),
    ("lb lbs pounds", 'g', 0.453_592, 0.0),
    ("tonne tonnes tons", 'g', 1000.0, 0.0),
    ("c celsius", 'k', 1.0, 273.15),
    ("f fahrenheit", 'k', 5.0 / 9.0, 255.372),
];

/// Each amount's unit, and its value in the base unit.
fn measures(text: &str) -> Vec<(usize, f64)> {
    let all = fine_tokens(text);
    let measure = |at: usize| {
        let (value, name) = (number(&all[at])?, all[at + 1..].iter().find(|word| !word.is("degrees"))?);
        let unit = UNITS.iter().position(|(names, ..)| name.spells(names))?;
        Some((unit, value * UNITS[unit].2 + UNITS[unit].3))
    };
    (0..all.len()).filter_map(measure).collect()
}

/// Whether an amount of `one` stands in `other` in another unit.
pub fn converts(one: &str, other: &str) -> bool {
    let theirs = measures(other);
    measures(one).iter().any(|&(unit, value)| {
        let agrees = |&(their_unit, their_value): &(usize, f64)| {
            // Four hundredths of a temperature in kelvins would be twelve degrees.
            let allowed = if UNITS[unit].1 == 'k' { 1.0 } else { TOLERANCE * value };
            unit != their_unit && UNITS[unit].1 == UNITS[their_unit].1 && (value - their_value).abs() <= allowed
        };
        theirs.iter().any(agrees) && theirs.iter().all(|&(their_unit, _)| their_unit != unit)
    })
}
