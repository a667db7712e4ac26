//! Finite numbers as C's `printf` writes them, which MathProg and GLPK's files adopt.

use std::fmt::Write;

/// Formats like `%.Nf`. With `keeps_point`, as with the flag `#`, there is always a decimal point.
pub fn format_fixed(number: f64, precision: usize, keeps_point: bool) -> String {
    format!("{number:.precision$}{}", if keeps_point && precision == 0 { "." } else { "" })
}

/// Returns the rounded mantissa and the decimal exponent of `number`.
fn split_scientific(number: f64, precision: usize) -> (String, i32) {
    let text = format!("{number:.precision$e}");
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    (mantissa.to_owned(), exponent.parse().unwrap_or(0))
}

/// Formats like `%.Ne`.
pub fn format_exponential(number: f64, precision: usize, keeps_point: bool) -> String {
    let (mantissa, exponent) = split_scientific(number, precision);
    format!("{mantissa}{}e{exponent:+03}", if keeps_point && precision == 0 { "." } else { "" })
}

/// Formats like `%.Ng`, for `digits` of at least 1. With `keeps_zeros`, as with the flag `#`,
/// trailing zeros are kept.
pub fn format_general(number: f64, digits: usize, keeps_zeros: bool) -> String {
    let integer = number as i64;
    if !keeps_zeros && integer as f64 == number && number.abs() < 10_f64.powi(digits.min(15) as i32)
    {
        return integer.to_string();
    }
    let (mantissa, exponent) = split_scientific(number, digits - 1);
    let is_fixed = (-4..digits as i32).contains(&exponent);
    let decimals = (digits as i32 - 1 - exponent) as usize;
    let mut text = if is_fixed { format_fixed(number, decimals, false) } else { mantissa };
    match (keeps_zeros, text.contains('.')) {
        (true, false) => text.push('.'),
        (false, true) => text.truncate(text.trim_end_matches('0').trim_end_matches('.').len()),
        _ => {}
    }
    if !is_fixed {
        write!(text, "e{exponent:+03}").expect("writing to a string cannot fail");
    }
    text
}
