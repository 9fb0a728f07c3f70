package io.pgreflex.pipeline.feed;

import io.pgreflex.pipeline.plan.PipelinePlan;
import io.pgreflex.store.Verifications;
import java.time.Duration;
import java.util.Map;

/** Asks for the verification of each entry whose last one has ended long enough ago. */
record VerificationSchedule(PipelinePlan plan, Verifications saved, Duration every) {
  void askIfDue() {
    Map<String, Verifications.Latest> all = saved.all();
    for (String entry : plan.verifiableIds()) {
      Verifications.Latest latest = all.get(entry);
      if (latest == null || (!latest.due() && latest.idleSeconds() >= every.toSeconds())) {
        saved.ask(entry, false);
      }
    }
  }
}
