//! Arithmetic behind small handles. Options, policy and messages belong to the TypeScript side.

pub mod codec;
pub mod decode;
pub mod signal;
pub mod speech_model;
pub mod stop_signals;

/// Refuses an argument that the TypeScript side should never have passed.
fn require(holds: bool, message: &str) -> napi::Result<()> {
    if holds { Ok(()) } else { Err(napi::Error::new(napi::Status::InvalidArg, message.to_owned())) }
}
