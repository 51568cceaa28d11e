//! A closing session's last frames, which its link sends with no further tick.

use std::collections::VecDeque;

use super::frame::Frame;

/// Each with the number of events that it carries or reports lost.
pub(crate) type FinalFrames = VecDeque<(Frame, u64)>;
