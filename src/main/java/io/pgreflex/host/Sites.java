package io.pgreflex.host;

import io.pgreflex.host.monitor.Site;
import io.pgreflex.source.notify.NotifySettings;
import io.pgreflex.source.outbox.Outbox;
import java.util.ArrayList;
import java.util.List;

/** The databases whose slots and NOTIFY queues a config depends on. */
final class Sites {
  private Sites() {}

  static List<Site> of(Blueprint blueprint) {
    List<Site> sites = new ArrayList<>();
    for (Tap tap : Tap.of(blueprint, null)) {
      String pipeline = tap.state().source();
      Blueprint.Origin reader = tap.origin();
      if (tap.hasSlot()) {
        sites.add(
            new Site(pipeline, reader.connection(), slot -> tap.inspection().uses(slot), false));
      } else if (reader.source() instanceof Outbox) {
        sites.add(
            new Site(
                pipeline,
                reader.connection(),
                slot -> slot.name().equals(((Outbox) tap.reader().source()).slot()),
                true));
      } else if (reader.settings() instanceof NotifySettings) {
        sites.add(new Site(pipeline, reader.connection(), slot -> false, true));
      }
    }
    return sites;
  }
}
