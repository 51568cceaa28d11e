use subs_runtime::prelude::*;

use crate::broadcast::Dawn;
use crate::route_to_known::Hit;
use crate::state_known::Body;

#[derive(EventSet)]
pub enum Events {
    Dawn(Dawn),
    Hit(Hit),
    Body(Body),
}
