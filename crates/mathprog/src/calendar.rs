//! `str2time`, `time2str` and `gmtime` (appendix B of the manual). Times are seconds since 1970, UTC.

use std::time::SystemTime;

use chrono::format::{Parsed, StrftimeItems, parse};
use chrono::{DateTime, NaiveDate};

/// The timestamps of the years 1 to 4000.
const SUPPORTED_TIMESTAMPS: std::ops::RangeInclusive<f64> = -62_135_596_800.0..=64_092_211_199.0;
/// Two-digit years of at least this value are 19xx, and the others are 20xx.
const CENTURY_PIVOT: i32 = 69;

pub fn get_current_time() -> f64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0.0, |elapsed| elapsed.as_secs() as f64)
}

pub fn parse_time(text: &str, format: &str) -> Result<f64, String> {
    let chrono_format = translate_format(format, |letter| match letter {
        'b' | 'h' => Some("%B".into()),
        'z' => Some("%#z".into()),
        _ => "dHmMSyY%".contains(letter).then(|| format!("%{letter}")),
    })?;
    let mut fields = Parsed::new();
    parse(&mut fields, text.trim(), StrftimeItems::new(chrono_format.trim()))
        .map_err(|error| format!("`{text}` does not match the format `{format}`: {error}"))?;
    let short_year = fields.year_mod_100();
    let short_year = short_year.map(|year| year + if year < CENTURY_PIVOT { 2000 } else { 1900 });
    let year = fields.year().or(short_year).unwrap_or(1970);
    let date =
        NaiveDate::from_ymd_opt(year, fields.month().unwrap_or(1), fields.day().unwrap_or(1));
    let date = date.ok_or_else(|| format!("there is no date `{text}`"))?;
    let hour = fields.hour_div_12().unwrap_or(0) * 12 + fields.hour_mod_12().unwrap_or(0);
    let seconds = (hour * 60 + fields.minute().unwrap_or(0)) * 60 + fields.second().unwrap_or(0);
    let midnight = date.and_time(Default::default()).and_utc().timestamp();
    Ok(midnight as f64 + f64::from(seconds) - f64::from(fields.offset().unwrap_or(0)))
}

pub fn format_time(seconds: f64, format: &str) -> Result<String, String> {
    let time = DateTime::from_timestamp((seconds + 0.5).floor() as i64, 0)
        .filter(|_| SUPPORTED_TIMESTAMPS.contains(&seconds))
        .ok_or("the time is outside the years 1 to 4000")?;
    let chrono_format = translate_format(format, |letter| match letter {
        'a' => Some(time.format("%a").to_string()[..2].into()),
        _ => "AbBCdDeFgGhHIjklmMpPRSTuUVwWyY%".contains(letter).then(|| format!("%{letter}")),
    })?;
    Ok(time.format(&chrono_format).to_string())
}

/// Rewrites each conversion specifier of `format` for chrono, and rejects those that MathProg
/// lacks.
fn translate_format(
    format: &str,
    specifier: impl Fn(char) -> Option<String>,
) -> Result<String, String> {
    let mut translated = String::new();
    let mut characters = format.chars();
    while let Some(character) = characters.next() {
        if character == '%' {
            let letter = characters.next().unwrap_or(' ');
            let unknown = || format!("`%{letter}` is not allowed in this time format");
            translated.push_str(&specifier(letter).ok_or_else(unknown)?);
        } else {
            translated.push(character);
        }
    }
    Ok(translated)
}
