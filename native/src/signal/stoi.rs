//! Short-time objective intelligibility (Taal, Hendriks, Heusdens and Jensen, 2011).

use super::{spectrum::Analyser, vector::widest};
use napi::Result;
use napi_derive::napi;
use std::array::from_fn;

const RATE_HZ: f32 = 10_000.0;
const FRAME: usize = 256;
const HOP: usize = FRAME / 2;
const FFT: usize = 512;
const BANDS: usize = 15;
const LOWEST_CENTRE_HZ: f32 = 150.0;
const SEGMENT_FRAMES: usize = 30;
const DYNAMIC_RANGE_DB: f32 = 40.0;
const LOWEST_SDR_DB: f64 = -15.0;
/// Segments that are worked on side by side.
const LANES: usize = 8;

fn frame_starts(samples: &[f32]) -> impl Iterator<Item = usize> + use<> {
    (0..samples.len().saturating_sub(FRAME)).step_by(HOP)
}

fn loud_frame_starts(clean: &[f32], window: &[f32]) -> Vec<usize> {
    let energy = |start: usize| clean[start..].iter().zip(window).map(|(x, w)| (x * w).powi(2)).sum::<f32>();
    let energies: Vec<f32> = frame_starts(clean).map(energy).collect();
    let floor = energies.iter().copied().fold(0.0, f32::max) * 10f32.powf(-DYNAMIC_RANGE_DB / 10.0);
    frame_starts(clean).zip(energies).filter(|&(_, energy)| energy > floor).map(|(start, _)| start).collect()
}

/// The amplitude over time of each third-octave band, once the given frames are joined.
fn band_envelopes(samples: &[f32], starts: &[usize], analyser: &mut Analyser) -> [Vec<f64>; BANDS] {
    let mut joined = vec![0.0; (starts.len() + 1) * HOP];
    for (index, &start) in starts.iter().enumerate() {
        for ((out, sample), weight) in
            joined[index * HOP..].iter_mut().zip(&samples[start..]).zip(analyser.window.iter())
        {
            *out += sample * weight;
        }
    }
    let edge_bins: [usize; BANDS + 1] = from_fn(|band| {
        (LOWEST_CENTRE_HZ * 2f32.powf((2.0 * band as f32 - 1.0) / 6.0) * FFT as f32 / RATE_HZ).round() as usize
    });
    let mut envelopes: [Vec<f64>; BANDS] = Default::default();
    for start in frame_starts(&joined) {
        let powers = analyser.powers(&joined[start..]);
        for (envelope, edges) in envelopes.iter_mut().zip(edge_bins.windows(2)) {
            envelope.push(powers[edges[0]..edges[1]].iter().sum::<f32>().sqrt().into());
        }
    }
    envelopes
}

/// The correlation in each segment of one band. Every loop runs across the segments, which lets it vectorise.
#[inline(always)]
fn segment_correlations(clean: &[f64], degraded: &[f64], ceiling: f64) -> Vec<f64> {
    let count = (clean.len() + 1).saturating_sub(SEGMENT_FRAMES);
    let mut correlations = Vec::with_capacity(count);
    // The last group is filled out with silence, and cut off again.
    let [clean, degraded] = [clean, degraded].map(|envelope| [envelope, &[0.0; LANES]].concat());
    for first in (0..count).step_by(LANES) {
        let (x, y) = (&clean[first..][..SEGMENT_FRAMES + LANES], &degraded[first..][..SEGMENT_FRAMES + LANES]);
        let (x_energy, y_energy) = (sums(|i, s| x[i + s] * x[i + s]), sums(|i, s| y[i + s] * y[i + s]));
        let scale: [f64; LANES] = from_fn(|s| x_energy[s].sqrt() / (y_energy[s].sqrt() + f64::EPSILON));
        let clipped = |i: usize, s: usize| (y[i + s] * scale[s]).min(x[i + s] * ceiling);
        let [x_mean, y_mean] =
            [sums(|i, s| x[i + s]), sums(clipped)].map(|sums| sums.map(|sum| sum / SEGMENT_FRAMES as f64));
        let x = |i: usize, s: usize| x[i + s] - x_mean[s];
        let y = |i: usize, s: usize| clipped(i, s) - y_mean[s];
        let (xx, yy) = (sums(|i, s| x(i, s) * x(i, s)), sums(|i, s| y(i, s) * y(i, s)));
        let xy = sums(|i, s| x(i, s) * y(i, s));
        correlations
            .extend((0..LANES).map(|s| xy[s] / ((xx[s].sqrt() + f64::EPSILON) * (yy[s].sqrt() + f64::EPSILON))));
    }
    correlations.truncate(count);
    correlations
}

/// For each segment of a group, the sum over its frames of `term(frame, segment)`.
#[inline(always)]
fn sums(term: impl Fn(usize, usize) -> f64) -> [f64; LANES] {
    let mut sums = [0.0; LANES];
    for frame in 0..SEGMENT_FRAMES {
        for (segment, sum) in sums.iter_mut().enumerate() {
            *sum += term(frame, segment);
        }
    }
    sums
}

/// Both signals are at 10 kHz and line up. Less than 0.4 s of speech has no score.
#[napi(catch_unwind)]
pub fn stoi(clean: &[f32], degraded: &[f32]) -> Result<Option<f64>> {
    crate::require(clean.len() == degraded.len(), "lengths differ")?;
    let mut analyser = Analyser::new(FRAME, FFT);
    let starts = loud_frame_starts(clean, &analyser.window);
    let clean = band_envelopes(clean, &starts, &mut analyser);
    let degraded = band_envelopes(degraded, &starts, &mut analyser);
    let ceiling = 1.0 + 10f64.powf(-LOWEST_SDR_DB / 20.0);
    let (sum, count) = (clean.iter().zip(&degraded))
        .flat_map(|(x, y)| {
            widest(
                #[inline(always)]
                || segment_correlations(x, y, ceiling),
            )
        })
        .fold((0.0, 0u32), |(sum, count), correlation| (sum + correlation, count + 1));
    Ok((count > 0).then(|| sum / f64::from(count)))
}
