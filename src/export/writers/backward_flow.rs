//! Optical flow to the frame before.

use super::flow::FlowWriter;

pub const BACKWARD: FlowWriter = FlowWriter { offset: -1 };
