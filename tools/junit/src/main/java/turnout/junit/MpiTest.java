package turnout.junit;

import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * Runs a class's tests on every rank of one job on this machine, with either API.
 *
 * {@snippet :
 * @MpiTest(ranks = 4)
 * class SumTest {
 *   @Test
 *   void countsEveryRank() throws MPIException {
 *     int[] count = {1};
 *     MPI.COMM_WORLD.allReduce(count, 1, MPI.INT, MPI.SUM);
 *     assertEquals(4, count[0]);
 *   }
 * }
 * }
 *
 * <p>MPI is initialised before {@code @BeforeAll} and finalised after {@code @AfterAll}. A test
 * begins when the one before it has ended on every rank. It fails as soon as one rank fails, and
 * the remaining tests then get a new job.
 *
 * <p>Constructors, initialisers and argument sources also run in JUnit's own JVM, which is not a
 * rank, so they must not call MPI.
 *
 * <p>The system property {@code turnout.home}, or else the variable {@code TURNOUT_HOME}, names an
 * installation, whose mpirun then starts the ranks. Without one, the ranks are threads of one new
 * JVM, and {@code --mca} is the only option. The property {@code turnout.junit.options} adds mpirun
 * options to every job.
 */
@Inherited
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(MpiExtension.class)
@Execution(ExecutionMode.SAME_THREAD)
@TestMethodOrder(MethodOrderer.MethodName.class)
public @interface MpiTest {
  /** The size of the world. */
  int ranks() default 2;

  /** Additional mpirun arguments, such as {@code {"--mca", "btl", "self,tcp"}}. */
  String[] options() default {};
}
