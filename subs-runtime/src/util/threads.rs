//! Running two things at once.

/// Runs `other` on rayon's current pool, if there is one, and `own` on this thread, which is awake
/// and has the tick's data in its cache.
pub(crate) fn join(own: impl FnOnce() + Send, other: impl FnOnce() + Send) {
    #[cfg(feature = "rayon")]
    rayon::in_place_scope(|scope| {
        scope.spawn(|_| other());
        own();
    });
    #[cfg(not(feature = "rayon"))]
    let _ = (own(), other());
}
