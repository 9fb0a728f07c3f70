package io.pgreflex.faults;

import java.util.List;
import java.util.stream.Stream;

/** The faults. {@link FaultInjector} causes them. */
enum InjectedFault {
  KILL_HOST,
  STOP_HOST,
  FREEZE_HOST,
  RESTART_SOURCE,
  CRASH_SOURCE,
  PROMOTE_SOURCE,
  CRASH_STATE,
  RESTART_TARGET,
  CRASH_TARGET,
  CUT_SOURCE,
  CUT_STATE,
  CUT_TARGET,
  LOSE_TARGET_COMMIT_REPLY,
  LOSE_STATE_COMMIT_REPLY,
  RESTART_WEBHOOK,
  PAUSE_OR_RESUME,
  BACKFILL,
  REMOVE_OR_PUT_BACK_REACTION,
  RENAME_REACTION,
  EDIT_QUERY,
  MOVE_KEPT_TABLE,
  PROMOTE_LAGGING_SOURCE,
  RESTORE_SOURCE,
  RESTORE_STATE,
  RESTORE_TARGET;

  /** Those that lose commits, so that the best outcome is a gap that is reported. */
  static final List<InjectedFault> LOSSY =
      List.of(PROMOTE_LAGGING_SOURCE, RESTORE_SOURCE, RESTORE_STATE, RESTORE_TARGET);

  static final List<InjectedFault> EDITS =
      List.of(REMOVE_OR_PUT_BACK_REACTION, RENAME_REACTION, EDIT_QUERY, MOVE_KEPT_TABLE);

  static final List<InjectedFault> LOSSLESS =
      Stream.of(values()).filter(each -> !LOSSY.contains(each)).toList();
}
