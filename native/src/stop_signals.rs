//! Lets another thread see a signal that the main thread is too busy to hear. Node tells only the main thread.

use napi_derive::napi;
use std::sync::atomic::{AtomicI32, Ordering};

static ARRIVED: AtomicI32 = AtomicI32::new(0);

/// Notes the signal whenever it arrives, before Node's listeners get it. Call it again when a listener is added, as
/// Node may have replaced the handler. It does nothing for a signal with no listener, or on Windows.
#[napi]
pub fn note_signal(signal: u8) {
    #[cfg(unix)]
    unix::wrap_handler(signal.into());
    #[cfg(not(unix))]
    let _ = signal;
}

/// The last signal noted since the previous call, or 0.
#[napi]
pub fn take_signal() -> i32 {
    ARRIVED.swap(0, Ordering::SeqCst)
}

/// Ends the whole process from any thread, and waits for no other.
#[napi]
pub fn exit_now(code: i32) {
    // SAFETY: `_exit` has no preconditions.
    unsafe { libc::_exit(code) }
}

#[cfg(unix)]
mod unix {
    use super::ARRIVED;
    use libc::{SA_SIGINFO, SIG_DFL, SIG_IGN, c_int, sigaction, sighandler_t};
    use std::sync::atomic::{AtomicUsize, Ordering};
    use std::{mem, ptr};

    type Handler = extern "C" fn(c_int);

    /// By the signal's number.
    static WRAPPED: [AtomicUsize; 32] = [const { AtomicUsize::new(0) }; 32];

    extern "C" fn note(signal: c_int) {
        ARRIVED.store(signal, Ordering::SeqCst);
        // SAFETY: `wrap_handler` stored a handler of this type before it installed this one.
        let wrapped = unsafe { mem::transmute::<usize, Handler>(WRAPPED[signal as usize].load(Ordering::SeqCst)) };
        wrapped(signal);
    }

    pub fn wrap_handler(signal: c_int) {
        let Some(wrapped) = WRAPPED.get(signal as usize) else { return };
        let ours = note as Handler as sighandler_t;
        // SAFETY: all zeros is a valid `sigaction`, and both calls get valid or null pointers.
        unsafe {
            let mut action: sigaction = mem::zeroed();
            if sigaction(signal, ptr::null(), &mut action) != 0
                || action.sa_flags & SA_SIGINFO != 0
                || [SIG_DFL, SIG_IGN, ours].contains(&action.sa_sigaction)
            {
                return;
            }
            wrapped.store(action.sa_sigaction, Ordering::SeqCst);
            action.sa_sigaction = ours;
            sigaction(signal, &action, ptr::null_mut());
        }
    }
}
