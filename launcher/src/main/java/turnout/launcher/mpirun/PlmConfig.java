package turnout.launcher.mpirun;

import org.osgi.service.metatype.annotations.AttributeDefinition;
import org.osgi.service.metatype.annotations.ObjectClassDefinition;

/** Declares the launcher's MCA parameters, for checking and for {@code turnout info}. */
@ObjectClassDefinition(pid = "plm.rsh", description = "How mpirun reaches other hosts")
@interface PlmConfig {
  String PREFIX_ = "plm_rsh_";
  String SHELLS = "ssh : rsh";

  @AttributeDefinition(
      description = "The remote shell and its options; of several, the first that is installed")
  String agent() default SHELLS;
}
