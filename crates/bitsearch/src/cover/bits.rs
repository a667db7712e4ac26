//! A set of items in a fixed number of machine words.
//!
//! Everything is inlined, so that it compiles to the vector instructions of its caller.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Sub, SubAssign};

/// A set of integers below `64 * WORDS`. `&`, `|` and `-` are intersection, union and difference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Bits<const WORDS: usize>([u64; WORDS]);

impl<const WORDS: usize> Bits<WORDS> {
    pub const CAPACITY: usize = 64 * WORDS;
    pub const EMPTY: Self = Self([0; WORDS]);

    #[inline(always)]
    pub fn singleton(item: usize) -> Self {
        let mut set = Self::EMPTY;
        set.insert(item);
        set
    }

    #[inline(always)]
    pub fn insert(&mut self, item: usize) {
        self.0[item / 64 % WORDS] |= 1 << (item % 64);
    }

    #[inline(always)]
    pub fn remove(&mut self, item: usize) {
        self.0[item / 64 % WORDS] &= !(1 << (item % 64));
    }

    #[inline(always)]
    pub fn contains(&self, item: usize) -> bool {
        self.0[item / 64 % WORDS] >> (item % 64) & 1 == 1
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    #[inline(always)]
    pub fn first(&self) -> Option<usize> {
        let index = self.0.iter().position(|&word| word != 0)?;
        Some(64 * index + self.0[index].trailing_zeros() as usize)
    }

    #[inline(always)]
    pub fn pop_first(&mut self) -> Option<usize> {
        let first = self.first()?;
        let word = &mut self.0[first / 64];
        *word &= *word - 1;
        Some(first)
    }

    #[inline(always)]
    pub fn pop_last(&mut self) -> Option<usize> {
        let index = self.0.iter().rposition(|&word| word != 0)?;
        let last = 64 * index + self.0[index].ilog2() as usize;
        self.remove(last);
        Some(last)
    }

    #[inline(always)]
    pub fn iter(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(
            #[inline(always)]
            move || self.pop_first(),
        )
    }
}

impl<const WORDS: usize> FromIterator<usize> for Bits<WORDS> {
    fn from_iter<Items: IntoIterator<Item = usize>>(items: Items) -> Self {
        let mut set = Self::EMPTY;
        items.into_iter().for_each(|item| set.insert(item));
        set
    }
}

macro_rules! impl_wordwise_operator {
    ($operator:ident::$method:ident, $assign:ident::$assign_method:ident, $combine:expr) => {
        impl<const WORDS: usize> $assign for Bits<WORDS> {
            #[inline(always)]
            fn $assign_method(&mut self, other: Self) {
                for index in 0..WORDS {
                    self.0[index] = $combine(self.0[index], other.0[index]);
                }
            }
        }

        impl<const WORDS: usize> $operator for Bits<WORDS> {
            type Output = Self;

            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                self.$assign_method(other);
                self
            }
        }
    };
}

impl_wordwise_operator!(BitAnd::bitand, BitAndAssign::bitand_assign, |a: u64, b: u64| a & b);
impl_wordwise_operator!(BitOr::bitor, BitOrAssign::bitor_assign, |a: u64, b: u64| a | b);
impl_wordwise_operator!(Sub::sub, SubAssign::sub_assign, |a: u64, b: u64| a & !b);
