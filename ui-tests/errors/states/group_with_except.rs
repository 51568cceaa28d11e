use subs_runtime::prelude::*;

#[derive(NetValue)]
struct Party(u32);

impl Group for Party {
    fn id(&self) -> u64 {
        self.0.into()
    }
}

#[derive(NetState)]
#[route_to_group(party, except = who)]
struct Body {
    party: Party,
    who: EntityId,
}

#[derive(EventSet)]
enum Events {
    Body(Body),
}

fn update(hub: &mut Hub<Events>, entity: EntityId, body: &Body) {
    hub.set(entity, body);
}

fn main() {}
