package io.pgreflex.web.console;

import java.util.List;

/**
 * Something that needs an operator: what, why, and what to do.
 *
 * @param key the same from one refresh to the next
 * @param effect what happens until it is dealt with
 */
record OperatorAlert(
    String key,
    Severity severity,
    String title,
    String cause,
    String remedy,
    String effect,
    List<PageAction> actions) {}
