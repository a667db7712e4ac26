//! Pictures of solutions, laid out from the variables' subscripts.
//!
//! | Module | Responsibility |
//! |---|---|
//! | `family` | groups names such as `x[2,3]` by the part before the subscripts |
//! | `grid`, `layout` | compute the position of each variable |
//! | `style` | selects colours and symbols |
//! | `board` | holds the positions and pieces |
//! | `picture` | holds solutions on a board |
//! | `scene` | converts a picture to shapes, for `svg` and `png` |
//! | `terminal` | converts a picture to characters |
//!
//! ```
//! use orbitope_draw::{Board, DrawOptions, Picture};
//!
//! let board = Board::from_names(["x[1,1]", "x[2,1]", "x[2,2]"], &DrawOptions::default())?;
//! let mut picture = Picture::new(board);
//! picture.add_solution(&[1.0, 0.0, 1.0], "");
//! assert_eq!(picture.to_text(false), " ●\n· ●\n");
//! # Ok::<(), orbitope_draw::DrawError>(())
//! ```

mod board;
mod family;
mod font;
mod grid;
mod layout;
mod picture;
mod png;
mod scene;
mod style;
mod svg;
mod terminal;

pub use board::{Board, DrawError, DrawOptions};
pub use layout::Layout;
pub use picture::Picture;
