use subs_runtime::prelude::*;

use crate::broadcast::Dawn;
use crate::route_to_known::Hit;

#[derive(EventSet)]
pub enum Events {
    Dawn(Dawn),
    Hit(Hit),
}
