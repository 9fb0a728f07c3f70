package io.pgreflex.fault;

/** Advice that several messages give, and that would do harm if its condition were left out. */
public final class CommonRemedies {
  /** To end a sentence, as in "Follow a query, or ...". */
  public static final String SET_FULL =
      "set REPLICA IDENTITY FULL on the table, but only if no publication leaves out any of its columns (as `columns` does, and as happens to generated ones), since its updates would then fail.";

  private CommonRemedies() {}
}
