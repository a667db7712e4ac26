//! Answers Sunday Times Teaser 2161, Love Hearts, and draws the card.
//!
//!     cargo run --release --example teaser -- card.svg
//!
//! A triangle of circles holds as many red hearts as it can with no three forming an equilateral
//! triangle. The other circles hold pink or white hearts, and the three counts are consecutive
//! numbers. How many hearts are red?

#![expect(clippy::print_stdout, reason = "this is a program")]

use std::error::Error;
use std::path::PathBuf;

use orbitope::{
    Board, DrawOptions, Interrupt, ModelFile, Parameters, Picture, Problem, Solution, Sweep,
};

const MODEL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/love_hearts.mod");
const MAX_ROWS: i64 = 12;
const PRINTED_ANSWER: i64 = 16;
const COLOURS: [&str; 3] = ["red", "pink", "white"];

/// A triangle with as many red hearts as it can hold.
struct Card {
    rows: i64,
    problem: Problem,
    best: Solution,
}

fn main() -> Result<(), Box<dyn Error>> {
    let cards = solve_cards()?;
    describe_cards(&cards).iter().for_each(|line| println!("{line}"));
    let (card, counts) = cards
        .iter()
        .find_map(|card| Some((card, card.find_counts(card.red_count())?)))
        .ok_or("no card fits")?;
    let picture = card.draw_picture(counts)?;
    print!("\n{}", picture.to_text(false));
    if let Some(path) = std::env::args_os().nth(1).map(PathBuf::from) {
        orbitope::save_picture(&picture, &path)?;
    }
    Ok(())
}

fn solve_cards() -> Result<Vec<Card>, Box<dyn Error>> {
    let mut sweep =
        Sweep::new(ModelFile::new(MODEL), "n", Parameters::default(), Interrupt::default());
    let mut cards = Vec::new();
    for rows in 1..=MAX_ROWS {
        let result = sweep.solve_row(rows, &mut |_| {})?;
        let (problem, best) = result.row.optimum().and(result.best).ok_or("a row is not proven")?;
        cards.push(Card { rows, problem, best });
    }
    Ok(cards)
}

/// Describes the cards that fit the teaser, and those that would if the newspaper's answer were their best.
fn describe_cards(cards: &[Card]) -> Vec<String> {
    let describe_card = |card: &Card| {
        let (rows, red) = (card.rows, card.red_count());
        match (card.find_counts(red), card.find_counts(PRINTED_ANSWER)) {
            (Some([_, pink, white]), _) => {
                Some(format!("{rows} rows fit: {red} red, {pink} pink and {white} white."))
            }
            (None, Some(_)) => Some(format!(
                "{rows} rows would fit the printed answer, {PRINTED_ANSWER}, but they hold {red} red hearts."
            )),
            (None, None) => None,
        }
    };
    cards.iter().filter_map(describe_card).collect()
}

impl Card {
    fn red_count(&self) -> i64 {
        self.best.objective as i64
    }

    /// Red, pink and white counts that are consecutive and fill the card, with some of each.
    fn find_counts(&self, red: i64) -> Option<[i64; 3]> {
        let circles = self.best.values.len() as i64;
        let middle = circles / 3;
        let others = Vec::from_iter((middle - 1..=middle + 1).filter(|&count| count != red));
        (circles % 3 == 0 && middle > 1 && others.len() == 2).then(|| [red, others[0], others[1]])
    }

    /// The picture of variables `heart[row,position,colour]`, with pink and white spread evenly.
    fn draw_picture(&self, [red, pink, white]: [i64; 3]) -> Result<Picture, Box<dyn Error>> {
        let (mut names, mut values, mut others) = (Vec::new(), Vec::new(), 0);
        for (col, &value) in self.best.values.enumerated() {
            others += i64::from(value == 0.0);
            let is_pink = others * pink % (pink + white) < pink;
            let cell_colour = if value == 1.0 {
                "red"
            } else if is_pink {
                "pink"
            } else {
                "white"
            };
            let circle = self.problem.variable_name(col).trim_end_matches(']');
            names.extend(COLOURS.map(|colour| format!("{circle},{colour}]")));
            values.extend(COLOURS.map(|colour| f64::from(colour == cell_colour)));
        }
        let mut picture = Picture::new(Board::from_names(
            names.iter().map(String::as_str),
            &DrawOptions::default(),
        )?);
        picture.title = format!("Love Hearts: {red} red in {} rows", self.rows);
        picture.add_solution(&values, "");
        Ok(picture)
    }
}

#[test]
fn the_answers_are_22_and_25_and_not_16() {
    let cards = solve_cards().unwrap();
    assert_eq!(
        describe_cards(&cards),
        [
            "9 rows would fit the printed answer, 16, but they hold 17 red hearts.",
            "11 rows fit: 22 red, 21 pink and 23 white.",
            "12 rows fit: 25 red, 26 pink and 27 white.",
        ]
    );
    let card = cards[10].draw_picture([22, 21, 23]).unwrap().to_text(false);
    assert!(card.ends_with("R 22 red\nP 21 pink\nW 23 white\n"), "{card}");
}
