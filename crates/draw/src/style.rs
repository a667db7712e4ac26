//! Colours and symbols. A variable name such as `white_queen` selects its colour and symbol.

/// Red, green and blue.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Colour(pub [u8; 3]);

impl Colour {
    pub const WHITE: Self = Self::from_hex(0xffffff);
    pub const TEXT: Self = Self::from_hex(0x222a35);
    pub const MUTED_TEXT: Self = Self::from_hex(0x77818f);
    pub const RED: Self = Self::from_hex(0xd7263d);
    pub const CELL: Self = Self::from_hex(0xe4e9f0);
    pub const LIGHT_SQUARE: Self = Self::from_hex(0xf3ead8);
    pub const DARK_SQUARE: Self = Self::from_hex(0xd5bf98);

    const fn from_hex(code: u32) -> Self {
        let [_, red, green, blue] = code.to_be_bytes();
        Self([red, green, blue])
    }

    /// Returns the colour with the name `word`.
    pub fn from_name(word: &str) -> Option<Self> {
        NAMED_COLOURS
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(word))
            .map(|&(_, colour)| colour)
    }

    /// Returns the colour at `index` in a cyclic palette of distinguishable colours.
    pub fn from_palette(index: usize) -> Self {
        NAMED_COLOURS[index % PALETTE_SIZE].1
    }

    /// Interpolates linearly from this colour to `other` by `fraction`.
    pub fn blend(self, other: Self, fraction: f32) -> Self {
        Self([0, 1, 2].map(|channel| {
            (f32::from(self.0[channel]) * (1.0 - fraction) + f32::from(other.0[channel]) * fraction)
                as u8
        }))
    }
}

/// The first `PALETTE_SIZE` entries of `NAMED_COLOURS` are the palette. The others are only
/// selected by name.
const PALETTE_SIZE: usize = 9;
const NAMED_COLOURS: [(&str, Colour); 13] = [
    ("red", Colour::RED),
    ("blue", Colour::from_hex(0x2b6cc4)),
    ("yellow", Colour::from_hex(0xf2c230)),
    ("green", Colour::from_hex(0x2f9e5b)),
    ("purple", Colour::from_hex(0x8452c0)),
    ("orange", Colour::from_hex(0xf07f1e)),
    ("teal", Colour::from_hex(0x17a9b5)),
    ("pink", Colour::from_hex(0xf8a5c2)),
    ("brown", Colour::from_hex(0x8b5e3c)),
    ("grey", Colour::MUTED_TEXT),
    ("gray", Colour::MUTED_TEXT),
    ("black", Colour::TEXT),
    ("white", Colour::WHITE),
];

pub(crate) const DISC: char = '●';
const SYMBOLS: [(&str, char, Colour); 8] = [
    ("heart", '♥', Colour::RED),
    ("star", '★', Colour::from_hex(0xe8a013)),
    ("king", '♚', Colour::TEXT),
    ("queen", '♛', Colour::TEXT),
    ("rook", '♜', Colour::TEXT),
    ("bishop", '♝', Colour::TEXT),
    ("knight", '♞', Colour::TEXT),
    ("pawn", '♟', Colour::TEXT),
];

/// The symbol and colour of a variable with value 1.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub name: String,
    pub symbol: char,
    pub colour: Colour,
}

impl Piece {
    /// Returns the piece for the family `name`. `palette_index` is set if several families are
    /// drawn.
    pub fn from_name(name: &str, palette_index: Option<usize>) -> Self {
        let name_parts = || name.split(|character: char| !character.is_alphabetic());
        let is_mentioned = |noun: &str| {
            name_parts().any(|word| word.trim_end_matches('s').eq_ignore_ascii_case(noun))
        };
        let mentioned = SYMBOLS.iter().find(|(noun, ..)| is_mentioned(noun));
        let (symbol, default_colour) = mentioned
            .map_or((DISC, Colour::RED), |&(_, symbol, default_colour)| (symbol, default_colour));
        let colour =
            name_parts().find_map(Colour::from_name).or(palette_index.map(Colour::from_palette));
        Self { name: name.to_owned(), symbol, colour: colour.unwrap_or(default_colour) }
    }
}

/// Replaces the characters of `text` that a terminal would interpret or that XML forbids.
pub(crate) fn replace_control_characters(text: &str) -> String {
    let is_forbidden =
        |character: char| character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}');
    text.replace(is_forbidden, "\u{fffd}")
}
