/**
 * Sources, queries, reactions and connections as plain trees of keys, and the care of their
 * secrets.
 */
@NullMarked
package io.pgreflex.host.defined;

import org.jspecify.annotations.NullMarked;
