namespace Antmicro.Renode.Peripherals.Pqboot
{
    using System;
    using Antmicro.Renode.Logging;
    using Antmicro.Renode.Peripherals.Bus;
    using Antmicro.Renode.Peripherals.IRQControllers;

    // MCG and the 48 MHz oscillator's switch, with the registers of NXP's MK64F12.svd. It warns of
    // a clock beyond the chip's limits, and of a step that is taken before the last has finished:
    // one that the status register has not yet shown. SysTick follows the clock; the CPU does not.
    public class K64Clock : IBytePeripheral, IKnownSize
    {
        public K64Clock(PlainRegisters sim, NVIC nvic)
        {
            this.sim = sim;
            this.nvic = nvic;
            sim.Written += CheckLimits;
            Reset();
        }

        public long Size => 0x10;

        public long CpuHz => SourceHz / Divider(28);

        public void Reset()
        {
            registers = new byte[] { 0x04, 0x80, 0x55, 0x0A, 0, 0, Internal, 0, 0x02, 0, 0, 0, 0, 0, 0, 0 };
            oscillatorSwitch = 1;
            nvic.Frequency = FllHz;
        }

        // A change shows from the second read of the status.
        public byte ReadByte(long offset)
        {
            var value = registers[offset];
            if(offset == S)
            {
                registers[S] = NextStatus;
                CheckLimits();
            }
            return value;
        }

        public void WriteByte(long offset, byte value)
        {
            var changed = registers[offset] ^ value;
            Require(offset != S && (offset != C4 || (changed & 0x1F) == 0), "with its trim or status overwritten");
            Require(offset != C7 || changed == 0 || Has(S, Internal), "with its reference changed while in use");
            Require(offset is not (C5 or C6) || changed == 0 || Source != FromPll, "with its PLL changed while in use");
            Require(offset != C6 || (changed & UsePll) == 0 || Source == FromReference,
                "with a change between FLL and PLL that is not bypassed");
            Require(offset != C1 || value >> 6 != 0 || !Has(C6, UsePll) || Has(S, Locked), "from a PLL that has not locked");
            registers[offset] = value;
            CheckLimits();
        }

        [ConnectionRegion("oscillator")]
        public byte ReadSwitch(long offset) => oscillatorSwitch;

        [ConnectionRegion("oscillator")]
        public void WriteSwitch(long offset, byte value)
        {
            Require((sim.ReadDoubleWord(Gates) & UsbGate) != 0, "from a USB block that is gated off");
            oscillatorSwitch = value;
            CheckLimits();
        }

        private void CheckLimits()
        {
            Require(Has(C1, UseInternal) && Has(S, Internal) || ReferenceHz != 0, "from an oscillator that is off");
            Require(!Has(C6, UsePll) || ReferenceHz / PllDivider is >= 2_000_000 and <= 4_000_000,
                "beyond the PLL's input range");
            Require(CpuHz <= 120_000_000, "beyond the CPU's limit");
            Require(SourceHz / Divider(24) <= 60_000_000 && SourceHz / Divider(20) <= 50_000_000, "beyond a bus's limit");
            Require(SourceHz / Divider(16) <= 25_000_000, "beyond the flash's limit");
            if(CpuHz > 0 && (long)nvic.Frequency != CpuHz)
            {
                nvic.Frequency = (uint)CpuHz;
            }
        }

        private void Require(bool holds, string fault)
        {
            if(!holds)
            {
                this.Log(LogLevel.Warning, "The clock runs {0}", fault);
            }
        }

        private bool Has(long offset, int bit) => (registers[offset] & bit) != 0;

        private long Divider(int position) => (sim.ReadDoubleWord(Dividers) >> position & 0xF) + 1;

        private byte NextStatus => (byte)((Has(C1, UseInternal) ? Internal : 0) | (Has(C6, UsePll) ? PllChosen : 0)
            | (Has(C6, UsePll) || Has(C5, StartPll) ? Locked : 0)
            | (registers[C1] >> 6 == 0 && Has(C6, UsePll) ? FromPll : registers[C1] >> 6) << 2);

        private int Source => registers[S] >> 2 & 3;

        private long PllDivider => (registers[C5] & 0x1F) + 1;

        // The kit's 50 MHz come from its Ethernet chip.
        private long ReferenceHz => (registers[C7] & 3) switch
        {
            0 => 50_000_000,
            2 when oscillatorSwitch == 3 => 48_000_000,
            _ => 0,
        };

        private long SourceHz => Source switch
        {
            FromPll => ReferenceHz * ((registers[C6] & 0x1F) + 24) / PllDivider,
            FromReference => ReferenceHz,
            _ => FllHz * ((registers[C4] >> 5 & 3) + 1),
        };

        private const long C1 = 0, C4 = 3, C5 = 4, C6 = 5, S = 6, C7 = 12, Gates = 0x1034, Dividers = 0x1044;
        private const int UseInternal = 1 << 2, UsePll = 1 << 6, StartPll = 1 << 6, FromReference = 2, FromPll = 3;
        private const byte Internal = 1 << 4, PllChosen = 1 << 5, Locked = 1 << 6;
        private const uint FllHz = 20_971_520, UsbGate = 1 << 18;

        private readonly PlainRegisters sim;
        private readonly NVIC nvic;
        private byte[] registers;
        private byte oscillatorSwitch;
    }
}
