"""What can be chosen about a bootloader, and what follows from the choice."""

from dataclasses import dataclass, replace
from pathlib import Path

from pqboot.config import identity, stages
from pqboot.config import recovery as recovery_options
from pqboot.config.board import EITHER_SLOT_MODES, HASHES, PROFILES, PROOFS, Board, load_board
from pqboot.config.encryption import check_board
from pqboot.config.layout import USUAL_IMAGES, USUAL_WRITE_SIZE, Layout
from pqboot.config.tables import check_choice
from pqboot.errors import PqbootError
from pqboot_keys import Policy, Storage, development_key, load_policy, policy_from_keys

SECRETS = ("factory", "random")
_SECRET_SIZE = 32
TFM_STRATEGIES = {"swap-move": "SWAP_USING_MOVE", "overwrite": "OVERWRITE_ONLY"}


@dataclass(frozen=True)
class Stacks:
    """In bytes. A build has either the first, or the other two."""

    alone: int
    monitor: int
    sandbox: int


@dataclass(frozen=True)
class BuildOptions:
    """An empty profile, mode, proof or secret becomes the board's default."""

    board: str = "nrf52840dk"  # a name or a folder
    keys: tuple[Path, ...] = ()  # with neither keys nor a policy: the development key
    policy: Path | None = None
    profile: str = ""
    mode: str = ""
    layout: Path | None = None
    recovery: bool = False
    log: bool = True
    proof: str = ""
    secret: str = ""
    hashes: tuple[str, ...] | None = None  # by default, what the keys need
    encryption: bool = False
    reencryption: bool = True
    measured_boot: bool = False
    accelerator: bool = True  # the board's driver, if it has one
    double_check: bool = False
    hardening: bool = True  # off only to show that the glitch campaign can find faults
    trial_watchdog: int | None = None  # its period in milliseconds
    lock_fallback: bool = False
    quiet_log: bool = False
    recovery_patches: bool = False
    self_test: bool = False  # a further application; the bootloader is the same
    recovery_request: bool = False
    recovery_wait: int | None = None  # in milliseconds
    recovery_timeout: int | None = None  # in seconds
    recovery_resume: bool = False
    smp_name: str = "MCUboot"
    identity: bool = False
    updatable: bool = False
    boot_keys: tuple[Path, ...] = ()
    boot_lms_key: Path | None = None

    def __post_init__(self) -> None:
        board = load_board(self.board)
        for name in ("profile", "mode", "proof"):
            object.__setattr__(self, name, getattr(self, name) or getattr(board.defaults, name))
        if board.starts_tfm:
            object.__setattr__(self, "measured_boot", True)
        if recovery_options.flags_given(self):
            object.__setattr__(self, "recovery", True)
        if not self.secret:
            is_drawn = self.identity and board.has_random and board.write_size <= _SECRET_SIZE
            object.__setattr__(self, "secret", "random" if is_drawn else "factory")
        if self.identity:
            identity.check_board(board)
        if self.identity and self.proof == "none":
            raise PqbootError("--identity needs the device secret, which --proof none leaves out")
        self._check_board_can(board)
        recovery_options.check(self, board)
        check_choice("profile", self.profile, PROFILES)
        check_choice("proof", self.proof, PROOFS)
        check_choice("secret", self.secret, SECRETS)
        for name in self.hashes or ():
            check_choice("hash", name, HASHES)
        if self.trial_watchdog is not None:
            self._check_trial_watchdog(board, self.trial_watchdog)
        if self.updatable and self.identity:
            raise PqbootError("give --identity or --updatable, not both")
        if self.updatable:
            stages.check_board(board, self.mode)
        if self.updatable and len(self.boot_keys) not in (1, 2):
            raise PqbootError("--updatable needs one or two --boot-key, which sign nothing else")
        if not self.updatable and (self.boot_keys or self.boot_lms_key):
            raise PqbootError("--boot-key and --boot-lms-key need --updatable")
        if self.policy and self.keys:
            raise PqbootError("give --key or --policy, not both: a policy file lists its keys")
        if self.policy and self.hashes is not None:
            raise PqbootError("with --policy, state the hashes in the policy file, not by --hash")
        if self.quiet_log and not self.log:
            raise PqbootError("give --quiet-log or --no-log, not both")
        if self.proof == "none" and self.secret == "random":
            raise PqbootError("--secret random has no use with --proof none")
        if self.encryption and self.proof == "none":
            raise PqbootError("--encryption needs the device secret, which --proof none leaves out")
        if not self.encryption and not self.reencryption:
            raise PqbootError("--no-reencryption needs --encryption")
        if self.recovery_patches and self.encryption:
            raise PqbootError(
                "give --recovery-patches or --encryption, not both: "
                "a patch would leave plaintext in the update slot"
            )

    def _check_board_can(self, board: Board) -> None:
        if self.encryption:
            check_board(board)
        if not board.hides_secret and (self.proof != "none" or self.secret == "random"):
            raise PqbootError(
                f"{board.name} hides no secret from the application, so it cannot boot by proof"
            )
        if self.secret == "random" and not board.has_random:
            raise PqbootError(f"--secret random needs a random generator; {board.name} has none")
        if self.secret == "random" and board.write_size > _SECRET_SIZE:
            raise PqbootError(
                f"--secret random writes {_SECRET_SIZE} bytes at a time, but {board.name}'s flash "
                f"takes {board.write_size}; give --secret factory"
            )
        if board.starts_tfm and self.mode not in TFM_STRATEGIES:
            raise PqbootError(
                f"{board.name} starts TF-M, whose Firmware Update service has no {self.mode}; "
                f"give --mode {' or '.join(TFM_STRATEGIES)}"
            )
        if self.mode in EITHER_SLOT_MODES and len(board.samples) > 1:
            raise PqbootError(
                f"{self.mode} starts one image, but {board.name} needs {len(board.samples)}; "
                "give --mode swap-move, swap-offset or overwrite"
            )
        if self.lock_fallback and self.mode not in EITHER_SLOT_MODES:
            raise PqbootError(
                f"--lock-fallback has no use in {self.mode}; give --mode direct-xip or ram-load"
            )
        if self.lock_fallback and not board.protects_slot:
            raise PqbootError(
                f"--lock-fallback needs a lock for a slot; {board.name} has none "
                "(its board.toml does not state protects_slot)"
            )
        if self.recovery and not board.recovery_button:
            raise PqbootError(f"--recovery needs a recovery button; {board.name} has none")

    def _check_trial_watchdog(self, board: Board, period: int) -> None:
        periods = board.watchdog_ms
        if not periods:
            raise PqbootError(
                f"--trial-watchdog needs a watchdog; {board.name} has none "
                "(its board.toml states no watchdog_ms)"
            )
        if period not in periods:
            raise PqbootError(
                f"--trial-watchdog cannot be {period}: {board.name}'s watchdog takes "
                f"{periods[0]} to {periods[-1]} ms"
            )
        if self.mode == "overwrite":
            raise PqbootError(
                "--trial-watchdog has no use in overwrite mode, which has no trials; "
                "give --mode swap-move or swap-offset, or direct-xip or ram-load"
            )

    @property
    def measures(self) -> bool:
        """Whether it leaves boot records in RAM."""
        return self.measured_boot or self.identity

    @property
    def reencrypts(self) -> bool:
        """A hijacked pass could otherwise recover the key, by having forged envelopes opened."""
        return self.reencryption or self.double_check

    def trust_policy(self) -> Policy:
        storage: Storage = "expanded" if self.profile.startswith("expanded") else "whole"
        if self.policy:
            policy = load_policy(self.policy, storage=storage)
            # `imgtool-pq verify --policy` knows only the file, and must agree with the device.
            if self.encryption != ("encrypted" in policy.forms):
                raise PqbootError(
                    f'--encryption and "encrypted" in the forms of {self.policy} go together'
                )
            return policy
        keys = self.keys or (development_key(),)
        defaults = load_board(self.board).defaults
        if defaults.key_in_image and storage == "whole":
            storage = "id"
        policy = policy_from_keys(keys, storage=storage, hashes=self.hashes)
        if self.hashes is None and not defaults.sha2 and not policy.curves:
            policy = policy_from_keys(keys, storage=storage, hashes=())
        return replace(policy, forms=(*policy.forms, "encrypted")) if self.encryption else policy

    def has_small_core_kernels(self, board: Board) -> bool:
        return board.kernels in ("armv6m", "rv32") and self.profile != "portable"

    def stack_size(self, policy: Policy) -> int:
        """Room for the deepest call. The margin allows for other versions of the compiler."""
        others = replace(self, keys=(), self_test=False, smp_name="MCUboot")
        is_plain = others == BuildOptions(self.board) and len(self.keys) <= 1
        if is_plain and (size := load_board(self.board).defaults.stack_size):
            return size
        return self._stack_for_one_pass(policy) + (512 if self.double_check else 0)

    def stacks(self, policy: Policy, layout: Layout) -> Stacks:
        """The sandbox takes the verifier's share. Recovery and decryption stay with the monitor."""
        if self.recovery or self.encryption or self.proof == "hmac":
            monitor = 5 * 1024
        else:
            monitor = 1280 if len(layout.images) == 1 and self.secret == "factory" else 2048
        # The engine's facts and the record grow with the images, and its buffers with a write.
        many = len(layout.images) > USUAL_IMAGES
        buffers = 3 * layout.write_size if layout.write_size > USUAL_WRITE_SIZE else 0
        second_state = 256 * self.has_small_core_kernels(layout.board)  # of their Keccak
        buffers += second_state
        certificate = 512 * bool(policy.roots)  # in each parsed image, and its key
        buffers += certificate
        buffers += identity.extra_stack(policy) if self.identity else 0
        monitor += identity.MONITOR_STACK * self.identity
        return Stacks(
            self.stack_size(policy) + many * (2560 if self.encryption else 2048) + buffers,
            monitor + many * (1536 if self.encryption else 512) + buffers,
            self._stack_for_one_pass(policy) - 1280 + many * 128 + second_state + certificate,
        )

    def _stack_for_one_pass(self, policy: Policy) -> int:
        holds_rows = "expanded" in policy.storages and self.profile != "expanded-small"
        if self.profile in ("fast", "expanded") or holds_rows:
            return 13 * 1024
        has_long_hash = bool(set(policy.hashes) - {"sha256"})
        if self.encryption or policy.curves or has_long_hash or self.proof == "hmac":
            return 6 * 1024
        return 3840
