/** The definitions that are made through the API: checking, storing, and hiding their secrets. */
@NullMarked
package io.pgreflex.host.definition;

import org.jspecify.annotations.NullMarked;
