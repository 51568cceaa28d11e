use subs_runtime::prelude::*;

#[derive(NetState)]
#[route_to_known]
#[net(position = at)]
pub struct Body {
    #[field(codec = Quant(-4096.0, 4096.0, 16))]
    pub at: [f32; 2],
    pub target: EntityId,
}
