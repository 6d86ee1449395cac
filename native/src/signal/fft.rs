//! Transforms of real signals, as a complex transform of half the length. Spectra have their real and imaginary parts
//! apart, which lets the step between the two vectorise. The order of its arithmetic is in every stored audio hash.

use rustfft::{Fft, FftDirection, FftPlanner, num_complex::Complex};
use std::cell::RefCell;
use std::collections::HashMap;
use std::f64::consts::TAU;
use std::sync::Arc;

/// Bins that are worked on side by side. Loops over a whole spectrum and its mirror do not vectorise.
const LANES: usize = 16;

type Lanes = [f32; LANES];

struct Plan {
    complex: Arc<dyn Fft<f32>>,
    /// Of the angles from none up to a quarter turn backwards.
    cosines: Vec<f32>,
    sines: Vec<f32>,
}

impl Plan {
    /// Plans are kept, as making one can cost more than running a short clip through it.
    fn shared(length: usize, direction: FftDirection) -> Arc<Self> {
        thread_local! {
            static PLANNER: RefCell<FftPlanner<f32>> = RefCell::new(FftPlanner::new());
            static PLANS: RefCell<HashMap<(usize, bool), Arc<Plan>>> = RefCell::default();
        }
        assert!(is_fft_length(length));
        let plan = || {
            let angles = (0..length / 4).map(|bin| -TAU / length as f64 * bin as f64);
            let (cosines, sines) = angles.map(|angle| (angle.cos() as f32, angle.sin() as f32)).unzip();
            let complex = PLANNER.with_borrow_mut(|planner| planner.plan_fft(length / 2, direction));
            Arc::new(Self { complex, cosines, sines })
        };
        let key = (length, direction == FftDirection::Forward);
        PLANS.with_borrow_mut(|plans| Arc::clone(plans.entry(key).or_insert_with(plan)))
    }
}

pub fn is_fft_length(length: usize) -> bool {
    length >= 4 * LANES && length.is_power_of_two()
}

/// A transform in one direction, with the space that it works in. Neither direction scales.
pub struct RealFft<const IS_FORWARD: bool> {
    plan: Arc<Plan>,
    /// The signal, two samples to a number.
    pairs: Vec<Complex<f32>>,
    /// The spectrum of `pairs`, and a spare place so that the first bin has a mirror like the others.
    packed: Vec<Complex<f32>>,
    scratch: Vec<Complex<f32>>,
}

pub type Forward = RealFft<true>;
pub type Inverse = RealFft<false>;

impl<const IS_FORWARD: bool> RealFft<IS_FORWARD> {
    pub fn new(length: usize) -> Self {
        let plan = Plan::shared(length, if IS_FORWARD { FftDirection::Forward } else { FftDirection::Inverse });
        let zeros = |count| vec![Complex::default(); count];
        let scratch = zeros(plan.complex.get_outofplace_scratch_len());
        Self { plan, pairs: zeros(length / 2), packed: zeros(length / 2 + 1), scratch }
    }

    /// What `analyse` takes and spoils, and what `synthesise` gives.
    #[inline(always)]
    pub fn signal(&mut self) -> &mut [f32] {
        // SAFETY: a `Complex` is laid out as its two parts.
        unsafe { std::slice::from_raw_parts_mut(self.pairs.as_mut_ptr().cast(), 2 * self.pairs.len()) }
    }
}

/// The first `quarter` of a spectrum's bins, and as many that mirror them beyond the middle one.
#[inline(always)]
fn sides<T>(bins: &mut [T], quarter: usize) -> (&mut [[T; LANES]], &mut [[T; LANES]]) {
    let (low, high) = bins.split_at_mut(quarter);
    (low.as_chunks_mut().0, high[1..][..quarter].as_chunks_mut().0)
}

#[inline(always)]
fn lanes(value: impl Fn(usize) -> f32) -> Lanes {
    let mut lanes = [0.0; LANES];
    for (lane, place) in lanes.iter_mut().enumerate() {
        *place = value(lane);
    }
    lanes
}

#[inline(always)]
fn mirrored(values: Lanes) -> Lanes {
    lanes(|lane| values[LANES - 1 - lane])
}

#[inline(always)]
fn apart(bins: &[Complex<f32>; LANES]) -> (Lanes, Lanes) {
    (lanes(|lane| bins[lane].re), lanes(|lane| bins[lane].im))
}

#[inline(always)]
fn together(re: Lanes, im: Lanes, bins: &mut [Complex<f32>; LANES]) {
    for (lane, bin) in bins.iter_mut().enumerate() {
        *bin = Complex::new(re[lane], im[lane]);
    }
}

/// The odd samples' part of each bin, from the sum and the difference of the bin and its mirror.
#[inline(always)]
fn turned(sum_im: Lanes, difference_re: Lanes, cosine: Lanes, sine: Lanes) -> (Lanes, Lanes) {
    let re = lanes(|i| sum_im[i] * cosine[i] + difference_re[i] * sine[i]);
    (re, lanes(|i| sum_im[i] * sine[i] - difference_re[i] * cosine[i]))
}

impl Forward {
    /// Writes the bins from 0 Hz to half the rate.
    #[inline(always)]
    pub fn analyse(&mut self, re: &mut [f32], im: &mut [f32]) {
        let (half, quarter) = (self.pairs.len(), self.plan.cosines.len());
        self.plan.complex.process_outofplace_with_scratch(&mut self.pairs, &mut self.packed[..half], &mut self.scratch);
        let (cosines, sines) = (self.plan.cosines.as_chunks::<LANES>().0, self.plan.sines.as_chunks::<LANES>().0);
        let (low, high) = sides(&mut self.packed, quarter);
        let ((low_re, high_re), (low_im, high_im)) = (sides(re, quarter), sides(im, quarter));
        for (row, mirror) in (0..low.len()).zip((0..low.len()).rev()) {
            let ((a_re, a_im), (b_re, b_im)) = (apart(&low[row]), apart(&high[mirror]));
            let (b_re, b_im) = (mirrored(b_re), mirrored(b_im));
            let (cosine, sine) = (lanes(|i| 0.5 * cosines[row][i]), lanes(|i| 0.5 * sines[row][i]));
            let (even_re, even_im) = (lanes(|i| 0.5 * (a_re[i] + b_re[i])), lanes(|i| 0.5 * (a_im[i] - b_im[i])));
            let (odd_re, odd_im) = turned(lanes(|i| a_im[i] + b_im[i]), lanes(|i| a_re[i] - b_re[i]), cosine, sine);
            low_re[row] = lanes(|i| even_re[i] + odd_re[i]);
            low_im[row] = lanes(|i| even_im[i] + odd_im[i]);
            high_re[mirror] = mirrored(lanes(|i| even_re[i] - odd_re[i]));
            high_im[mirror] = mirrored(lanes(|i| odd_im[i] - even_im[i]));
        }
        let (ends, middle) = (self.packed[0], self.packed[quarter]);
        (re[0], im[0], re[half], im[half]) = (ends.re + ends.im, 0.0, ends.re - ends.im, 0.0);
        (re[quarter], im[quarter]) = (middle.re, -middle.im);
    }
}

impl Inverse {
    /// Takes the bins from 0 Hz to half the rate. Those two are taken to be real.
    #[inline(always)]
    pub fn synthesise(&mut self, re: &mut [f32], im: &mut [f32]) -> &[f32] {
        let (half, quarter) = (self.pairs.len(), self.plan.cosines.len());
        let (cosines, sines) = (self.plan.cosines.as_chunks::<LANES>().0, self.plan.sines.as_chunks::<LANES>().0);
        let (low, high) = sides(&mut self.packed, quarter);
        let ((low_re, high_re), (low_im, high_im)) = (sides(re, quarter), sides(im, quarter));
        for (row, mirror) in (0..low.len()).zip((0..low.len()).rev()) {
            let (a_re, a_im, b_re, b_im) =
                (low_re[row], low_im[row], mirrored(high_re[mirror]), mirrored(high_im[mirror]));
            let (cosine, sine) = (cosines[row], lanes(|i| -sines[row][i]));
            let (even_re, even_im) = (lanes(|i| a_re[i] + b_re[i]), lanes(|i| a_im[i] - b_im[i]));
            let (odd_re, odd_im) = turned(lanes(|i| a_im[i] + b_im[i]), lanes(|i| a_re[i] - b_re[i]), cosine, sine);
            together(lanes(|i| even_re[i] - odd_re[i]), lanes(|i| even_im[i] - odd_im[i]), &mut low[row]);
            let (re, im) = (lanes(|i| even_re[i] + odd_re[i]), lanes(|i| -odd_im[i] - even_im[i]));
            together(mirrored(re), mirrored(im), &mut high[mirror]);
        }
        self.packed[0] = Complex::new(re[0] + re[half], re[0] - re[half]);
        self.packed[quarter] = Complex::new(2.0 * re[quarter], -2.0 * im[quarter]);
        self.plan.complex.process_outofplace_with_scratch(&mut self.packed[..half], &mut self.pairs, &mut self.scratch);
        self.signal()
    }
}
