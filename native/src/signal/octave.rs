//! The resampler's sums between 8 and 16 kHz, or any rates an octave apart, with an output sample to each lane of a
//! vector. They are made in the resampler's order, to the same bits. It gains only with the registers of AVX-512.

use super::resampler::{LANES, Taps};

/// The output samples of one phase that are summed side by side.
const TILE: usize = 64;

type Tile = [f32; TILE];

#[inline(always)]
fn add(mut sums: Tile, others: Tile) -> Tile {
    for index in 0..TILE {
        sums[index] += others[index];
    }
    sums
}

/// The products of the taps in one lane of each row.
#[inline(always)]
fn lane_sums<const DOWN: usize, const ROWS: usize>(inputs: &[&[f32]; DOWN], taps: &[Taps; ROWS], lane: usize) -> Tile {
    let input = &inputs[lane % DOWN][lane / DOWN..][..(ROWS - 1) * LANES / DOWN + TILE];
    let mut sums = [0.0; TILE];
    for index in 0..TILE {
        sums[index] = input[index] * taps[0].0[lane];
    }
    for row in 1..ROWS {
        for index in 0..TILE {
            sums[index] += input[row * LANES / DOWN + index] * taps[row].0[lane];
        }
    }
    sums
}

#[inline(always)]
fn dots<const DOWN: usize, const ROWS: usize>(inputs: &[&[f32]; DOWN], taps: &[Taps; ROWS]) -> Tile {
    let mut partials = [[0.0; TILE]; LANES / 4];
    for (lane, partial) in partials.iter_mut().enumerate() {
        let even = add(lane_sums(inputs, taps, lane), lane_sums(inputs, taps, lane + 16));
        *partial = add(even, add(lane_sums(inputs, taps, lane + 8), lane_sums(inputs, taps, lane + 24)));
    }
    let [a, b, c, d, e, f, g, h] = partials;
    // The resampler's sums start from zero, and so are never minus zero.
    add(add(add(add(a, e), add(c, g)), add(add(b, f), add(d, h))), [0.0; TILE])
}

/// Fills the whole tiles of `output`, from the first phase on, and gives how many samples that is.
#[inline(always)]
pub fn fill_tiles<const UP: usize, const DOWN: usize, const ROWS: usize>(
    input: &[f32],
    taps: &[Taps],
    output: &mut [f32],
) -> usize {
    // Dealt out, so that the inputs of neighbouring output samples are neighbours too.
    let groups = input.as_chunks::<DOWN>().0;
    let mut dealt: [_; DOWN] = std::array::from_fn(|_| vec![0.0; groups.len()]);
    for (place, samples) in dealt.iter_mut().enumerate() {
        for (sample, group) in samples.iter_mut().zip(groups) {
            *sample = group[place];
        }
    }
    for (tile, output) in output.chunks_exact_mut(UP * TILE).enumerate() {
        let inputs = dealt.each_ref().map(|samples| &samples[tile * TILE..][..ROWS * LANES / DOWN + TILE - 1]);
        let mut phases = [[0.0; TILE]; UP];
        for (phase, taps) in phases.iter_mut().zip(taps.as_chunks::<ROWS>().0) {
            *phase = dots(&inputs, taps);
        }
        for index in 0..TILE {
            for phase in 0..UP {
                output[index * UP + phase] = phases[phase][index];
            }
        }
    }
    output.len() - output.len() % (UP * TILE)
}
