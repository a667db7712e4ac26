//! The built-in functions.

use std::f64::consts::TAU;

use super::Evaluator;
use crate::atom::Atom;
use crate::calendar;
use crate::error::Result;
use crate::syntax::{Expr, Function};

impl Evaluator<'_> {
    /// Evaluates a call of a function that returns a number.
    pub(super) fn evaluate_call(&mut self, function: Function, call: &Expr) -> Result<f64> {
        match (function, &call.operands[..]) {
            (Function::Card, [set]) => Ok(self.evaluate_set(set)?.len() as f64),
            (Function::Length, [text]) => Ok(self.evaluate_text(text)?.chars().count() as f64),
            (Function::Str2time, [text, format]) => {
                let time =
                    calendar::parse_time(&self.evaluate_text(text)?, &self.evaluate_text(format)?);
                time.map_err(|message| call.span.make_error(message))
            }
            (Function::Min | Function::Max, [first, rest @ ..]) => {
                let select = if function == Function::Min { f64::min } else { f64::max };
                let first = self.evaluate_number(first)?;
                rest.iter()
                    .try_fold(first, |best, next| Ok(select(best, self.evaluate_number(next)?)))
            }
            (_, arguments) => {
                let mut numbers = [None; 2];
                for (number, argument) in numbers.iter_mut().zip(arguments) {
                    *number = Some(self.evaluate_number(argument)?);
                }
                let [x, y] = numbers;
                self.apply_function(function, x.unwrap_or(0.0), y)
                    .map_err(|message| call.span.make_error(message))
            }
        }
    }

    fn apply_function(
        &mut self,
        function: Function,
        x: f64,
        y: Option<f64>,
    ) -> Result<f64, String> {
        let rng = &mut self.store.rng;
        Ok(match function {
            Function::Abs => x.abs(),
            Function::Atan => y.map_or_else(|| x.atan(), |y| x.atan2(y)),
            Function::Ceil => x.ceil(),
            Function::Cos => x.cos(),
            Function::Exp => x.exp(),
            Function::Floor => x.floor(),
            Function::Log | Function::Log10 if x <= 0.0 => {
                return Err(format!("{x} has no logarithm"));
            }
            Function::Log => x.ln(),
            Function::Log10 => x.log10(),
            Function::Round => round_to_decimals(x, y, |x| (x + 0.5).floor())?,
            Function::Sin => x.sin(),
            Function::Sqrt if x < 0.0 => return Err(format!("{x} has no square root")),
            Function::Sqrt => x.sqrt(),
            Function::Tan => x.tan(),
            Function::Trunc => round_to_decimals(x, y, f64::trunc)?,
            Function::Gmtime => calendar::get_current_time(),
            Function::Irand224 => rng.u32(..1 << 24).into(),
            Function::Uniform if y.is_some_and(|y| x >= y) => {
                return Err("the first argument of `Uniform` must be less than the second".into());
            }
            Function::Uniform => x + (y.unwrap_or(1.0) - x) * rng.f64(),
            Function::Normal => {
                // Box and Muller's transform.
                let radius = (-2.0 * (1.0 - rng.f64()).ln()).sqrt();
                x + y.unwrap_or(1.0) * radius * (TAU * rng.f64()).cos()
            }
            _ => unreachable!("the other functions have non-numeric arguments or results"),
        })
    }

    pub(super) fn evaluate_substr(&mut self, call: &Expr) -> Result<Atom> {
        let text = self.evaluate_text(&call.operands[0])?;
        let skipped = self.evaluate_number(&call.operands[1])? - 1.0;
        let available = text.chars().count() as f64 - skipped;
        let taken =
            call.operands.get(2).map_or(Ok(available), |taken| self.evaluate_number(taken))?;
        let is_count = |number: f64| number >= 0.0 && number.fract() == 0.0;
        if !is_count(skipped) || !is_count(taken) || taken > available {
            let message =
                format!("`{text}` has no {taken} characters from position {}", skipped + 1.0);
            return Err(call.span.make_error(message));
        }
        let part: String = text.chars().skip(skipped as usize).take(taken as usize).collect();
        self.intern_text(&part, call.span)
    }

    pub(super) fn evaluate_time2str(&mut self, call: &Expr) -> Result<Atom> {
        let (seconds, format) =
            (self.evaluate_number(&call.operands[0])?, self.evaluate_text(&call.operands[1])?);
        let text = calendar::format_time(seconds, &format)
            .map_err(|message| call.span.make_error(message))?;
        self.intern_text(&text, call.span)
    }
}

fn round_to_decimals(x: f64, decimals: Option<f64>, round: fn(f64) -> f64) -> Result<f64, String> {
    let decimals = decimals.unwrap_or(0.0);
    if decimals.fract() != 0.0 {
        return Err(format!("the number of decimals must be an integer, not {decimals}"));
    }
    let scale = 10f64.powf(decimals);
    // Every floating-point number of magnitude 2^52 or more is an integer.
    let has_fraction = (x * scale).abs() < 1.0 / f64::EPSILON;
    Ok(match has_fraction.then(|| round(x * scale)) {
        Some(0.0) => 0.0,
        Some(rounded) => rounded / scale,
        None => x,
    })
}
