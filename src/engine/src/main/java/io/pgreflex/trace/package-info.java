/**
 * OpenTelemetry spans from a commit to its delivery. The pipeline begins and ends them, and a kind
 * only passes their context on. While traces are off, no class of OpenTelemetry is loaded.
 */
@NullMarked
package io.pgreflex.trace;

import org.jspecify.annotations.NullMarked;
