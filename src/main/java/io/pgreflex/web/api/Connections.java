package io.pgreflex.web.api;

import io.pgreflex.host.Admin;
import io.pgreflex.host.defined.Category;
import jakarta.ws.rs.Path;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;

/** Databases under a name, for sources and reactions to share. */
@Path(Api.ROOT + "/connections")
@Tag(name = "Connections")
public final class Connections extends Defined {
  public Connections(Admin admin) {
    super(admin, Category.CONNECTION);
  }
}
