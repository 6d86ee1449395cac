//! The binding to transcribe.cpp. Its calls block, and a bad file can abort it, so it gets a process of its own.

use napi::bindgen_prelude::*;
use napi_derive::napi;
use transcribe_cpp::{
    Backend, Model, ModelOptions, RunExtension, RunOptions, Session, SessionOptions, TimestampKind, WhisperRunOptions,
};

#[napi(object)]
pub struct ModelFacts {
    /// Such as `parakeet` or `whisper`.
    pub family: String,
    pub variant: String,
    /// Empty if the model does not say.
    pub languages: Vec<String>,
}

#[napi(object)]
pub struct Hearing {
    pub text: String,
    /// The decoder stopped at a limit of its own, before the end of the speech.
    pub is_cut_off: bool,
    /// The length of `text` in the model's tokens. Only Whisper tells it.
    pub tokens: Option<u32>,
}

/// A GGUF model, or one of whisper.cpp's, on one thread of the processor.
#[napi]
pub struct SpeechModel {
    model: Model,
    session: Session,
}

#[napi]
impl SpeechModel {
    #[napi(constructor, catch_unwind)]
    pub fn new(path: String) -> Result<Self> {
        let missing = missing_cpu_features();
        if !missing.is_empty() {
            return Err(Error::from_reason(format!("this processor lacks {}", missing.join(", "))));
        }
        let options = ModelOptions { backend: Backend::Cpu, ..Default::default() };
        let model = Model::load_with(path, &options).map_err(reason)?;
        let session = model.session_with(&SessionOptions { n_threads: 1, ..Default::default() }).map_err(reason)?;
        Ok(Self { model, session })
    }

    #[napi(getter, catch_unwind)]
    pub fn facts(&self) -> Result<ModelFacts> {
        let languages = self.model.capabilities().map_err(reason)?.languages;
        Ok(ModelFacts { family: self.model.arch(), variant: self.model.variant(), languages })
    }

    /// Hears 16 kHz samples greedily. With no language, the model finds it.
    #[napi(catch_unwind)]
    pub fn transcribe(&mut self, samples: &[f32], language: Option<String>) -> Result<Hearing> {
        crate::require(samples.iter().all(|sample| sample.abs() <= 1e6), "samples out of range")?;
        let mut options = RunOptions { language, timestamps: TimestampKind::None, ..Default::default() };
        let is_whisper = self.model.arch() == "whisper";
        if is_whisper {
            // Without timestamps, Whisper may stop at a pause.
            options.timestamps = TimestampKind::Segment;
            // A higher temperature would draw words at random.
            let greedy = WhisperRunOptions { temperature_inc: Some(0.0), ..Default::default() };
            options.family = Some(RunExtension::Whisper(greedy));
        }
        let (text, is_cut_off) = match self.session.run(samples, &options) {
            // Its whole text repeats what was decoded twice, at the end of one pass and the start of the next.
            Ok(transcript) if is_whisper => {
                (transcript.segments.iter().map(|it| format!(" {}", it.text)).collect(), false)
            }
            Ok(transcript) => (transcript.text, false),
            Err(error) => (error.partial().ok_or_else(|| reason(&error))?.text.clone(), true),
        };
        let tokens = is_whisper.then(|| self.model.tokenize(&text)).transpose().map_err(reason)?;
        Ok(Hearing { text, is_cut_off, tokens: tokens.map(|tokens| tokens.len() as u32) })
    }
}

/// The instruction sets that the recogniser was built for and this processor lacks.
#[napi]
pub fn missing_cpu_features() -> Vec<&'static str> {
    #[cfg(target_arch = "x86_64")]
    let features = [
        ("AVX2", is_x86_feature_detected!("avx2")),
        ("FMA", is_x86_feature_detected!("fma")),
        ("F16C", is_x86_feature_detected!("f16c")),
        ("BMI2", is_x86_feature_detected!("bmi2")),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let features: [(&str, bool); 0] = [];
    features.into_iter().filter(|(_, is_present)| !is_present).map(|(name, _)| name).collect()
}

fn reason(error: impl ToString) -> Error {
    Error::from_reason(error.to_string())
}
