//! Gaussian noise, white or coloured. Its draws are those of `Random.gaussian` in src/support/random.ts.

use super::{vector::widest, writable};
use napi::bindgen_prelude::{Float32ArraySlice, Result};
use napi_derive::napi;
use std::f64::consts::{FRAC_1_SQRT_2, LN_2};
use std::ops::Range;

const PAIRS: usize = 512;
/// Enough for the series of `ln` to reach the precision of an `f64`.
const LN_TERMS: i32 = 11;

/// The sfc32 generator's next number.
#[inline(always)]
fn draw([a, b, c, counter]: &mut [u32; 4]) -> u32 {
    let result = a.wrapping_add(*b).wrapping_add(*counter);
    (*a, *b, *c) = (*b ^ (*b >> 9), c.wrapping_mul(9), c.rotate_left(21).wrapping_add(result));
    *counter = counter.wrapping_add(1);
    result
}

/// Two draws as a point of the square from -1 to 1, and the square of its radius.
#[inline(always)]
fn point([x, y]: [u32; 2]) -> (f64, f64, f64) {
    let centred = |draw: u32| f64::from((draw ^ (1 << 31)) as i32) / 2_147_483_648.0;
    let (x, y) = (centred(x), centred(y));
    (x, y, x * x + y * y)
}

/// The logarithm of a positive normal number. Unlike the system's, it vectorises and is the same everywhere.
#[inline(always)]
fn ln(x: f64) -> f64 {
    // x is m times two to the exponent, with m between the roots of a half and two.
    let exponent = (x.to_bits().wrapping_sub(FRAC_1_SQRT_2.to_bits()) >> 32) as i32 >> 20;
    let m = f64::from_bits(x.to_bits().wrapping_sub((exponent as u64) << 52));
    let s = (m - 1.0) / (m + 1.0);
    let mut series = 0.0;
    for term in (0..LN_TERMS).rev() {
        series = series * (s * s) + 2.0 / f64::from(2 * term + 1);
    }
    f64::from(exponent) * LN_2 + s * series
}

/// A first-order filter, as the radii of its pole and its zero.
#[napi(object)]
pub struct Section {
    pub pole: f64,
    pub zero: f64,
}

#[napi]
pub struct Noise {
    generator: [u32; 4],
    /// Each with its memory.
    sections: Vec<(Section, f64)>,
    ready: [[f64; 2]; PAIRS],
    /// The samples of `ready` that are yet to be used.
    unused: Range<usize>,
}

#[napi]
impl Noise {
    #[napi(constructor, catch_unwind)]
    pub fn new(generator: &[u32], sections: Vec<Section>) -> Result<Self> {
        crate::require(generator.len() == 4, "the generator has four words")?;
        Ok(Self {
            generator: std::array::from_fn(|word| generator[word]),
            sections: sections.into_iter().map(|section| (section, 0.0)).collect(),
            ready: [[0.0; 2]; PAIRS],
            unused: 0..0,
        })
    }

    /// Adds the next samples to `block`.
    #[napi(catch_unwind)]
    pub fn add_to(&mut self, mut block: Float32ArraySlice) {
        let block = writable(&mut block);
        widest(
            #[inline(always)]
            || {
                let mut done = 0;
                while done < block.len() {
                    if self.unused.is_empty() {
                        self.refill();
                    }
                    let count = self.unused.len().min(block.len() - done);
                    for (sample, value) in block[done..].iter_mut().zip(&self.ready.as_flattened()[self.unused.clone()])
                    {
                        *sample = (f64::from(*sample) + value) as f32;
                    }
                    done += count;
                    self.unused.start += count;
                }
            },
        );
    }
}

impl Noise {
    /// The polar method, a stage at a time, so that only the draws wait on one another.
    #[inline(always)]
    fn refill(&mut self) {
        let (mut generator, mut draws) = (self.generator, [[0; 2]; PAIRS]);
        for pair in &mut draws {
            *pair = [draw(&mut generator), draw(&mut generator)];
        }
        let mut is_inside = [false; PAIRS];
        for (is_inside, &pair) in is_inside.iter_mut().zip(&draws) {
            let (.., radius_squared) = point(pair);
            *is_inside = (radius_squared < 1.0) & (radius_squared > 0.0);
        }
        let (mut kept, mut count) = ([[0; 2]; PAIRS], 0);
        for (&pair, &is_inside) in draws.iter().zip(&is_inside) {
            kept[count % PAIRS] = pair;
            count += usize::from(is_inside);
        }
        // Whole vectors, as a few samples too many cost less than a few taken one by one.
        for (ready, &pair) in self.ready.iter_mut().zip(&kept[..count.next_multiple_of(16)]) {
            let (x, y, radius_squared) = point(pair);
            let scale = (-2.0 * ln(radius_squared) / radius_squared).sqrt();
            *ready = [x * scale, y * scale];
        }
        if !self.sections.is_empty() {
            for value in self.ready[..count].as_flattened_mut() {
                for (Section { pole, zero }, memory) in &mut self.sections {
                    let input = *value;
                    *value += *memory;
                    *memory = *pole * *value - *zero * input;
                }
            }
        }
        (self.generator, self.unused) = (generator, 0..2 * count);
    }
}
