/** The extension's build steps. They run while an application is built, and are no part of it. */
@NullMarked
package io.pgreflex.quarkus.deployment;

import org.jspecify.annotations.NullMarked;
